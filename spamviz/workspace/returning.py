"""Which decided cases come back, because a later export holds evidence that the moderator never saw."""

import pyarrow as pa
import pyarrow.compute as pc

from spamviz.workspace.decisions import DecisionStore
lazy from spamviz.results.result import Result


def returned(result: Result, store: DecisionStore) -> set[int]:
    """The entries of the standing decisions that new evidence has overtaken.

    A cleared or unsure account returns with a flagged review of a product that it had not reviewed
    then, or if it was cleared before anything spoke against it. A campaign returns with new members.
    Other settings on the same export bring nothing back.
    """
    with store.database.reading() as connection:
        exports = connection.execute("SELECT export, fingerprint, last_date FROM exports").fetchall()
        joined = dict(connection.execute("SELECT campaign, max(export) FROM members GROUP BY campaign"))
        began = dict(connection.execute("SELECT campaign, min(export) FROM members GROUP BY campaign"))
    this = next((export for export, fingerprint, _ in exports if fingerprint == result.run.fingerprint), 0)
    current = store.current()
    campaigns = current.filter(pc.field("kind") == "campaign").select(["entry", "id", "export"])
    grown = {
        entry
        for entry, name, export in zip(*campaigns.to_pydict().values(), strict=True)
        if name in joined and min(this, joined[name]) > max(export, began[name])
    }
    cleared = current.filter((pc.field("kind") == "reviewer") & (pc.field("verdict") != "fake"))
    return grown | _accounts(result, store, cleared, this, {export: last for export, _, last in exports})


def _accounts(
    result: Result, store: DecisionStore, cleared: pa.Table, this: int, last_dates: dict[int, str | None]
) -> set[int]:
    if not cleared.num_rows:
        return set()
    flagged = pa.Table.from_pandas(
        result.query(
            "SELECT reviewer AS id, list(product) AS products, "
            "strftime(max(date), '%Y-%m-%dT%H:%M:%SZ') AS latest FROM reviews WHERE flagged GROUP BY reviewer"
        )
    )
    place = pc.index_in(cleared["id"], flagged["id"].cast(pa.string()))
    suspects, flagged = cleared.filter(pc.is_valid(place)), flagged.take(place.drop_null())
    earlier = suspects.filter(pc.field("export") < this)["entry"].to_pylist()
    seen, suspected = store.snapshots(earlier, "$.reviewed"), store.snapshots(earlier, "$.suspected")
    entries = set()
    for decision, now in zip(suspects.to_pylist(), flagged.to_pylist(), strict=True):
        entry = decision["entry"]
        if entry in seen:
            new = not suspected[entry] or not set(now["products"]) <= set(seen[entry])
        else:  # imported, or made on this export: it covers what had been written by then
            known_until = min(decision["time"], last_dates.get(decision["export"]) or decision["time"])
            new = decision["export"] < this and (now["latest"] or "") > known_until
        if new:
            entries.add(entry)
    return entries
