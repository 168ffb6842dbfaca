"""Numbers about reviewers from a side file, such as friends or photos (SpamTracer, section 4.2)."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from spamviz.dumps.labels import FAKE, GENUINE
from spamviz.dumps.roles import ROLES
from spamviz.study import Study, step

# Words in a column's name that mark it as a key, or as somebody's verdict on the account.
_KEYS = "id ids uid uuid userid key index idx row rowid unnamed serial seq pk phone zip postcode"
_VERDICTS = (
    "label labels class target truth y fake genuine benign spam spammer fraud fraudster colluder deceptive "
    "filtered flag flagged banned blocked suspended deleted removed verdict decision score risk campaign"
)
_BARRED = frozenset(f"{_KEYS} {_VERDICTS}".split())
_BARRED_CHINESE = re.compile("标签|编号|序号|虚假|水军")
_ENOUGH = 20  # values needed before a pattern in them is taken for more than chance


@step()
def side_numbers(study: Study) -> dict[str, np.ndarray]:
    """Each numeric column that is no key and no verdict, by reviewer code; NaN where it is empty."""
    reviewers = study.dump.reviewers
    names = [name for name in sorted(reviewers.column_names) if name not in ROLES and not _is_barred(name)]
    columns = {name: _numbers(reviewers[name]) for name in names}
    return {name: values for name, values in columns.items() if values is not None and not _is_key(values)}


def repeats_labels(values: np.ndarray, labels: np.ndarray) -> bool:
    """Whether one cut through the column all but gives the labels back: it is the label by another name."""
    values = np.nan_to_num(values, nan=np.nanmin(values) - 1)
    fake, genuine = values[labels == FAKE], values[labels == GENUINE]
    if len(fake) + len(genuine) < _ENOUGH:
        return False
    (fake_low, fake_high), (genuine_low, genuine_high) = (
        np.quantile(part, [0.01, 0.99], method="nearest") for part in (fake, genuine)
    )
    return bool(fake_low > genuine_high or genuine_low > fake_high)


def _is_barred(name: str) -> bool:
    words = re.findall("[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower())
    return not _BARRED.isdisjoint(words) or bool(_BARRED_CHINESE.search(name))


def _numbers(column: pa.ChunkedArray) -> np.ndarray | None:
    """None unless nearly every filled cell is a number."""
    text = pc.replace_substring_regex(column.cast(pa.string()), r"^\s+|\s+$|,(\d{3})\b", r"\1")
    numeric = pc.match_substring_regex(text, r"^[-+]?(\d{1,30}\.?\d*|\.\d+)([eE][-+]?\d{1,2})?$")
    filled = pc.sum(pc.not_equal(text, "")).as_py()
    if not filled or pc.sum(numeric).as_py() < 0.9 * filled:
        return None
    return pc.if_else(numeric, text, None).cast(pa.float64()).to_numpy()


def _is_key(values: np.ndarray) -> bool:
    """Counts repeat; whole numbers that never do are ids or row numbers."""
    known = values[~np.isnan(values)]
    return len(known) >= _ENOUGH and bool((known % 1 == 0).all()) and len(np.unique(known)) == len(known)
