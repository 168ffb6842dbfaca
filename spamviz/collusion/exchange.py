"""The colluder graph as a file for Gephi, Cytoscape or NetworkX."""

import io
import re

import networkx as nx
import pandas as pd

from spamviz.collusion.graph import Graph

WRITERS = {"graphml": nx.write_graphml, "gexf": nx.write_gexf}
MOST_LINKS = 200_000  # NetworkX holds the whole XML tree in memory

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def graph_bytes(accounts: pd.DataFrame, links: Graph, suffix: str) -> bytes:
    """`accounts` is indexed by reviewer code. Its `name` is a node's id, and other columns its attributes."""
    names = accounts["name"].map(lambda name: _NOT_IN_XML.sub(lambda found: ascii(found[0])[1:-1], name))
    network = nx.Graph()
    network.add_nodes_from(zip(names, accounts.drop(columns="name").to_dict("records"), strict=True))
    table = pd.DataFrame(links.columns)
    source, target = (names[table.pop(end)] for end in ("source", "target"))
    network.add_edges_from(zip(source, target, table.to_dict("records"), strict=True))
    file = io.BytesIO()
    WRITERS[suffix](network, file)
    return file.getvalue()
