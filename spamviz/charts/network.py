"""Accounts and their links as a pyvis network, at positions that are given."""

import pandas as pd
from pyvis.network import Network

from spamviz.charts import palette
from spamviz.collusion.graph import Graph
from spamviz.wording import counted

LONGEST_LABEL = 16


def account_network(
    accounts: pd.DataFrame, links: Graph, labelled: bool = True, captions: pd.DataFrame | None = None
) -> Network:
    """`accounts` has `code`, `x`, `y`, `name`, `colour` and `note`; `captions` has `id`, `x`, `y` and `text`.

    A node's id is its reviewer code. Accounts with no link fade. Titles are plain text, so draw the
    network with `ui.network`, never with pyvis's own template, which may read them as HTML.
    """
    # Undirected, pyvis would compare each new edge with all the earlier ones.
    network = Network(directed=True)
    linked = {*links.source.tolist(), *links.target.tolist()}
    columns = (accounts[name].tolist() for name in ("code", "x", "y", "name", "colour", "note"))
    for code, x, y, name, colour, note in zip(*columns, strict=True):
        short = name if len(name) <= LONGEST_LABEL else name[: LONGEST_LABEL - 1] + "…"
        network.add_node(
            code,
            short if labelled else " ",
            color=colour if code in linked else palette.translucent(colour, 0.3),
            title=f"{name}\n{note}".strip(),
            size=11 if labelled else 7,
            x=round(x),
            y=round(y),
        )
    for caption in [] if captions is None else captions.itertuples():
        network.add_node(caption.id, caption.text, shape="text", x=round(caption.x), y=round(caption.y))
    widest = min(3, 60 / len(accounts)) if labelled else 1.2  # or a crowd's links merge into a blot
    ends = (links.source.tolist(), links.target.tolist())
    for source, target, common, weight in zip(
        *ends, links.common.tolist(), links.weight.tolist(), strict=True
    ):
        network.add_edge(
            source,
            target,
            id=f"{min(source, target)}-{max(source, target)}",
            arrows="",
            width=round(0.8 + widest * weight, 1),
            title=f"Met on {counted(common, 'product')}; weight {weight:.2f}",
        )
    return network
