"""Files or DataFrames in, one Dump out."""

import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from spamviz.dumps.dump import Dump
from spamviz.dumps.roles import PRODUCT_ROLES, ROLES

NAMES = {
    "user": "reviewer", "time": "date", "venue": "product", "listing_id": "product", "reviewer_id": "reviewer",
    "overall": "rating", "reviewerID": "reviewer", "asin": "product", "reviewText": "text", "unixReviewTime": "date",
}  # fmt: skip


def load(*sources: Any, columns: Mapping[str, str] | None = None) -> Dump:
    import pandas as pd

    frames = []
    for source in sources:
        if isinstance(source, pa.Table):
            source = source.to_pandas()
        if isinstance(source, pd.DataFrame):
            frames.append(source)
            continue
        for path in sorted(Path(source).iterdir()) if Path(source).is_dir() else [Path(source)]:
            if path.name == "labels.csv":
                continue
            if ".json" in path.name:
                frames.append(pd.read_json(path, lines=True).drop(columns="style", errors="ignore"))
            else:
                frames.append(pd.read_parquet(path) if path.suffix == ".parquet" else pd.read_csv(path))
    names = NAMES | {name: role for role, name in (columns or {}).items()}
    frames = [frame.rename(columns=names) for frame in frames]
    main = max(
        frames, key=lambda f: (len({"reviewer", "product", "rating", "date", "text"} & set(f)), len(f))
    )
    sides = [f.rename(columns={"id": "product"}) for f in frames if f is not main]
    main = main.rename(columns={"id": "review_id"}).drop_duplicates()
    roles = {name for frame in [main, *sides] for name in frame if name in ROLES}
    generated = any("generated" in frame for frame in [main, *sides])
    main = main.drop(columns="generated", errors="ignore")
    for name, blank in dict(reviewer=None, product="product", rating=np.nan, date=None).items():
        if name not in main:
            main[name] = blank
    unit = "s" if main["date"].dtype.kind == "i" else None
    main["date"] = pd.to_datetime(main["date"], unit=unit, utc=True).dt.tz_localize(None).dt.as_unit("ms")
    main["rating"] = main["rating"].astype("float32")
    if "review_id" not in main:
        main["review_id"] = pd.util.hash_pandas_object(main, index=False)
    main["review_id"] = main["review_id"].astype(str)
    tables = {}
    for key in ("reviewer", "product"):
        ids = main[key].astype("str")
        distinct = ids.dropna().unique().to_numpy(dtype=object)
        table = pd.DataFrame({key: pd.array(distinct[np.argsort(pd.util.hash_array(distinct))], dtype="str")})
        main[key] = pd.Index(table[key]).get_indexer(ids).astype("int32")
        for side in sides:
            if key in side:
                table = table.merge(side.astype({key: str}).drop_duplicates(key), how="left", on=key)
        for role in PRODUCT_ROLES if key == "product" else ("joined",):
            if role in main and main.groupby(key)[role].nunique().max() <= 1:
                table[role] = main.groupby(key)[role].first().reindex(range(len(table)))
                main = main.drop(columns=role)
        for role in {"opened", "joined"} & set(table):
            table[role] = pd.to_datetime(table[role], utc=True).dt.tz_localize(None).dt.as_unit("ms")
        tables[key] = table
    tables["product"]["listing"] = np.arange(len(tables["product"]), dtype="int32")
    main = main.assign(echo=False).sort_values(["product", "date", "reviewer", "review_id"])
    fingerprint = hashlib.sha256(pd.util.hash_pandas_object(main, index=False).to_numpy()).hexdigest()[:24]
    arrow = [
        pa.Table.from_pandas(frame, preserve_index=False).replace_schema_metadata().combine_chunks()
        for frame in (main, tables["reviewer"], tables["product"])
    ]
    return Dump(arrow[0], arrow[1], arrow[2], frozenset(roles), fingerprint, generated=generated)
