"""A small result written out by hand, so that each expected figure can be worked out on paper."""

from datetime import datetime

import pandas as pd
import pyarrow as pa

from spamviz.results.result import Result, Run

PRAISE = "the best kettle that money can buy"
# Reviewer, product, stars, day of March, text, campaign.
REVIEWS = [
    ("ann", "kettle", 5, 10, f"Honestly {PRAISE}!", "ring"),
    ("bob", "kettle", 5, 11, f"This is {PRAISE.upper()}, I think.", "ring"),
    ("<b>cy</b>", "kettle", 5, 11, "<script>alert(1)</script> ![](http://localhost/x.png)", "ring"),
    ("dee", "kettle", 1, 1, "It leaks.", None),
    ("ann", "toaster", 5, 12, "Fine toast.", "ring"),
    ("bob", "toaster", 5, 12, "Good.", "ring"),
    ("dee", "toaster", 4, 2, "Works.", None),
    ("eve", "toaster", 2, 3, "Slow.", None),
    ("ann", "lamp", 3, 4, "Dim.", None),
    ("fay", "lamp", 1, 20, "Awful.", "attack"),
    ("gus", "lamp", 1, 20, "Bad.", "attack"),
    (None, "lamp", 2, 5, "Meh.", None),
]
SENTENCE = "Reviewed 2 products within 2 days of the same accounts."


def worked_result(reviews=REVIEWS, fingerprint="march"):
    rows = pd.DataFrame(reviews, columns=["reviewer", "product", "rating", "date", "text", "campaign"])
    rows = rows.assign(
        review_id=rows["reviewer"].fillna("nobody") + "/" + rows["product"],
        date=[datetime(2024, 3, day) for day in rows["date"]],
        rating=rows["rating"].astype("float32"),
        flagged=rows["campaign"].notna(),
        score=rows["campaign"].notna() * 0.8 + 0.1,
        campaign=rows["campaign"].astype("str"),
    )
    sizes = {"reviews": ("flagged", "size"), "flagged_reviews": ("flagged", "sum")}
    reviewers = rows.groupby("reviewer", as_index=False).agg(
        score=("score", "max"), flagged=("flagged", "any"), campaign=("campaign", "first"), **sizes
    )
    reviewers = reviewers.assign(
        flag_basis="evidence",
        reasons=[f"{SENTENCE} All were 5 stars." if flagged else "" for flagged in reviewers["flagged"]],
        teaches=(reviewers["reviewer"] == "eve") * 0.5,
    )
    products = rows.groupby("product").agg(
        rating=("rating", "mean"), flagged_share=("flagged", "mean"), **sizes
    )
    products["adjusted_rating"] = rows[~rows["flagged"]].groupby("product")["rating"].mean()
    products = products.assign(product_name=products.index.str.title(), brand="Acme").reset_index()
    suspects = reviewers[reviewers["flagged"]]
    evidence = suspects[["reviewer", "campaign"]].rename(columns={"reviewer": "id"})
    evidence = evidence.assign(subject="reviewer", check="ring", seen=2.0, expected=0.01, p_value=1e-6)
    tables = {
        "reviewers": reviewers,
        "reviews": rows.drop(columns="text"),
        "details": rows,
        "products": products,
        "campaigns": _campaigns(rows),
        "evidence": evidence.assign(sentence=SENTENCE),
        "links": pd.DataFrame(
            {
                "source": ["ann"],
                "target": "bob",
                "campaign": "ring",
                "common": 2,
                "expected": 0.01,
                "p_value": 1e-6,
            }
        ),
        "parts": reviewers[["reviewer"]].assign(base=-2.0, ring=reviewers["flagged"] * 5.0, history=-0.8),
    }
    run = Run(
        "auto", {"false_discovery": 0.05}, ["reviewer", "product", "rating", "date", "text"], fingerprint
    )
    return Result(
        {name: pa.Table.from_pandas(table, preserve_index=False) for name, table in tables.items()}, run
    )


def _campaigns(rows):
    return pd.DataFrame(
        {
            "campaign": name,
            "kind": "ring",
            "aim": "promote",
            "score": 0.9,
            "members": sorted(set(own["reviewer"].dropna())),
            "products": sorted(set(own["product"])),
            "first_date": own["date"].min(),
            "last_date": own["date"].max(),
            "reasons": "They met too often.",
            "reviews": len(own),
            "harm": None,
        }
        for name, own in rows.groupby("campaign")
    ).astype({"harm": float})
