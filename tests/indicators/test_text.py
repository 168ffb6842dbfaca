from itertools import pairwise

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chi2_contingency

import spamviz
from spamviz.indicators.linguistic import unigrams
from spamviz.indicators.table import indicator_table
from spamviz.indicators.text import words
from spamviz.indicators.text.lexicons import tag_of
from spamviz.study import Study
from tests.indicators import naive

SPANISH = ["El producto es muy bueno y la calidad es excelente", "No me gusta, llegó roto y con retraso"]
OTHERS = [
    "Das Gerät ist sehr gut und die Lieferung war schnell",
    "Très bon produit, je le recommande à tous",
    "Отличный товар, всем советую",
    "この商品はとても良いです。また買いたいと思います。",
]


def split(texts):
    found = words.split_words(texts)
    spelled = found.vocabulary.take(found.codes).to_pylist()
    return [spelled[start:end] for start, end in pairwise(found.starts)]


def dump_of(texts):
    names = [f"u{number:03}" for number in range(len(texts))]
    return spamviz.load(pd.DataFrame({"reviewer": names, "product": "p", "text": texts}))


def raw_indicators(texts, **options):
    return spamviz.compute_indicators(dump_of(texts), raw=True, **options).set_index("reviewer").sort_index()


@given(st.lists(st.none() | st.text("abAB1éЖ'’ _-.\n😀—", max_size=25), max_size=12), st.integers(1, 60))
def test_words_are_what_a_regular_expression_finds_in_blocks_of_any_size(texts, block_bytes):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(words, "_BLOCK_BYTES", block_bytes)
        chunked = pa.chunked_array([texts[:3], texts[3:]], pa.string())
        assert split(chunked) == [naive.words(text) for text in texts]


def test_spellings_of_one_word_share_a_code():
    assert split(pa.array(["CAFÉ cafe\u0301 ｃａｆé ❤️"])) == [["café"] * 3]


def test_chinese_is_segmented_and_tagged():
    (found,) = split(pa.array(["我们喜欢这个手机，iPhone也不错！"]))
    assert found == ["我们", "喜欢", "这个", "手机", "iphone", "也", "不错"]
    assert [tag_of(word) for word in found if word != "iphone"] == ["r", "v", "r", "n", "d", "a"]


def test_english_is_tagged_as_textblob_tags_it():
    from textblob.en import tag

    sentence = "we stayed in the nicest rooms and our hosts were quickly zorbling 12 flurbs"
    assert [(word, tag_of(word)) for word in sentence.split()] == tag(sentence)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I love my excellent kettle", {"PWF": 2 / 5, "NWF": 0, "FPF": 2 / 5, "SPF": 0, "SWF": 2 / 5}),
        ("You’ll hate your awful kettle", {"PWF": 0, "NWF": 2 / 5, "FPF": 0, "SPF": 2 / 5}),
        ("我非常满意，质量不错", {"PWF": 2 / 5, "NWF": 0, "FPF": 1 / 5, "SWF": 3 / 5}),
        ("你别买，质量很差，失望", {"PWF": 0, "NWF": 2 / 5, "SPF": 1 / 5}),
        ("这是我和他买的东西", {"PWF": 0, "NWF": 0, "SWF": 0}),
    ],
)
def test_shares_of_words_counted_by_hand(text, expected):
    assert raw_indicators([text]).iloc[0][list(expected)].to_dict() == pytest.approx(expected)


def test_a_dump_in_another_language_keeps_what_needs_no_lexicon():
    found = raw_indicators([*SPANISH, "Excelente"], indicators="LI")
    assert list(found) == ["SAL"]
    assert found.attrs["absent"]["PWF"] == "the text is neither English nor Chinese"


def test_in_a_mixed_dump_accounts_in_other_languages_have_no_value():
    english = ["A great café with very good coffee", "This is the worst thing that I own", "Awsome"] * 4
    texts = [*SPANISH, *OTHERS, *english]
    found = raw_indicators(texts)
    assert found["PWF"].isna().tolist() == [True] * 6 + [False] * 12
    assert found["SAL"].notna().all()
    assert np.isfinite(Study(dump_of(texts)).get(indicator_table).matrix()).all()


def labels_for(fake):
    return pd.DataFrame({"reviewer": [f"u{number:03}" for number in range(len(fake))], "label": fake})


def test_unigrams_are_the_words_with_the_highest_chi_squared(monkeypatch):
    monkeypatch.setattr(unigrams, "UNIGRAMS", 5)
    random = np.random.default_rng(0)
    vocabulary, fake = [f"word{number}" for number in range(30)], np.arange(83) % 3 == 0
    texts = [list(random.choice(vocabulary, 12)) for _ in fake]
    found = raw_indicators([" ".join(text) for text in texts], labels=labels_for(fake.astype(int)))

    def score(word):
        return chi2_contingency(
            pd.crosstab(fake, np.array([word in text for text in texts])), correction=False
        )[0]

    best = sorted(vocabulary, key=lambda word: (-round(score(word), 9), word))[:5]
    assert list(found.filter(like="Unigrams_")) == [f"Unigrams_{word}" for word in best]
    assert found[f"Unigrams_{best[0]}"].tolist() == pytest.approx(
        [text.count(best[0]) / 12 for text in texts]
    )


def test_unigrams_come_from_labelled_accounts_alone_and_skip_stop_words():
    texts = ["the luxury 的", "the luxury 的", "a bathroom", "a bathroom", "luxury secret"]
    found = raw_indicators(texts, labels=labels_for([1, 1, 0, 0])).filter(like="Unigrams_")
    assert list(found) == ["Unigrams_bathroom", "Unigrams_luxury"]
    assert found.iloc[-1].tolist() == [0, 0.5]


def test_unigrams_skip_the_stop_words_of_the_dumps_own_language():
    found = raw_indicators(SPANISH, labels=labels_for([1, 0]))
    assert "Unigrams_calidad" in found and "Unigrams_muy" not in found


def test_labels_of_one_class_choose_no_unigrams():
    found = raw_indicators(["good", "bad"], labels=labels_for([1, 1]))
    assert "both fake and genuine" in found.attrs["absent"]["Unigrams"]
