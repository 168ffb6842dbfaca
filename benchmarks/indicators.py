"""The indicators: their time beside scikit-learn's word counting, and on lopsided dumps."""

from collections.abc import Iterator

import pandas as pd

import spamviz
from benchmarks.harness import SEED, Row, faster, generated, timed, within
from spamviz.dumps.dump import Dump
from spamviz.indicators.table import indicator_table
from spamviz.study import Study


def rows() -> Iterator[Row]:
    yield from text_rows()
    yield from chinese_rows()
    yield from lopsided_rows()


def seconds(dump: Dump, chosen_set: str, repeats: int = 2) -> float:
    return timed(lambda: Study(dump, {"indicators": chosen_set}).get(indicator_table), repeats)[0]


def text_rows() -> Iterator[Row]:
    from sklearn.feature_extraction.text import CountVectorizer

    dump = spamviz.load(generated() / "reviews.csv", generated() / "products.csv")
    texts = dump.reviews["text"].fill_null("").to_pylist()
    peer, _ = timed(lambda: CountVectorizer().fit_transform(texts), 1)
    step = f"Linguistic indicators, {len(texts):,} English texts"
    yield faster(step, seconds(dump, "LI"), "CountVectorizer, which only counts words", peer, 2)
    yield Row(
        f"Behavioural indicators with their groups, {len(dump):,} reviews", f"{seconds(dump, 'BI'):.3g} s"
    )


def chinese_rows() -> Iterator[Row]:
    import jieba  # what cnsenti itself segments with

    dump = spamviz.simulate(100_000, seed=SEED, language="zh").load()
    texts = dump.reviews["text"].drop_null().to_pylist()
    jieba.setLogLevel("ERROR")
    jieba.initialize()
    peer, _ = timed(lambda: [jieba.lcut(text) for text in texts], 1)
    step = f"Linguistic indicators, {len(texts):,} Chinese texts"
    yield faster(step, seconds(dump, "LI"), "jieba, which only segments", peer, 2)


def lopsided_rows() -> Iterator[Row]:
    reviews = pd.read_csv(
        generated() / "reviews.csv", usecols=["reviewer", "product", "rating", "date", "text"]
    )
    products = generated() / "products.csv"
    plain = seconds(spamviz.load(reviews, products), "ALL")
    extra = reviews.sample(200_000, random_state=0)
    shapes = {
        "one product with 200,000 reviews": extra.assign(product=reviews["product"].iloc[0]),
        "one account with 30,000 reviews": extra[:30_000].assign(reviewer="busy"),
        "30,000 repeats of one product": extra[:30_000].assign(
            reviewer="busy", product=reviews["product"].iloc[0]
        ),
    }
    for shape, added in shapes.items():
        ours = seconds(spamviz.load(pd.concat([reviews, added]), products), "ALL")
        yield within(f"All indicators, {shape}", ours, "the dump without", plain, 2)
