"""Passages that different accounts wrote word for word, and the review that is most like each."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from spamviz.cases.case import Review

# Scripts without spaces count a character as a word, so a run of them must be longer.
UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
WORD = re.compile(rf"[{UNSPACED}]|[^\W{UNSPACED}]+(?:['’]\w\w?\b)?")
IS_UNSPACED = re.compile(rf"[{UNSPACED}]")
RUN, UNSPACED_RUN = 5, 8
# Strangers share turns of phrase too. Less than this much of a review is left unmarked.
TELLING = 0.3

Span = tuple[int, int]
Runs = list[tuple[tuple[str, ...], Span]]


def with_shared_text(reviews: Sequence[Review]) -> list[Review]:
    """The reviews, each with the passages that one of the others, by another account, has too."""
    runs = [_runs(review.text) for review in reviews]
    authors = defaultdict(set)
    for review, own in zip(reviews, runs, strict=True):
        for words, _ in own:
            authors[words].add(_author(review))
    users = Counter(device for device, _ in {(r.extras.get("device"), _author(r)) for r in reviews} if device)
    marked = []
    for review, own in zip(reviews, runs, strict=True):
        spans = _merged([span for words, span in own if len(authors[words]) > 1])
        telling = sum(end - start for start, end in spans) >= TELLING * len(review.text)
        shared_device = users[review.extras.get("device", "")] > 1
        marked.append(replace(review, shared=spans if telling else [], shared_device=shared_device))
    return marked


def side_by_side(reviews: Sequence[Review], others: Sequence[Review]) -> list[Review]:
    """Put beside each review the other that shares most text, else its device, else its product."""
    holders = defaultdict(set)
    for place, other in enumerate(others):
        for words, _ in _runs(other.text):
            holders[words].add(place)
    paired = []
    for review in reviews:
        shared = Counter(place for words, _ in _runs(review.text) for place in holders.get(words, ()))
        enough = max(TELLING * (len(_runs(review.text)) + RUN) - RUN, 0)
        alike = {place: count for place, count in shared.items() if count > enough}
        candidates = [
            (-alike.get(place, 0), not _same_device(review, other), _days_apart(review, other), place)
            for place, other in enumerate(others)
            if _author(other) != _author(review)
            and (other.product == review.product or place in alike or _same_device(review, other))
        ]
        if candidates:
            marked, beside = with_shared_text([review, others[min(candidates)[-1]]])
            review = replace(marked, beside=beside)
        paired.append(review)
    return paired


def pieces(review: Review) -> list[tuple[str, bool]]:
    """The whole text in order, and for each piece whether it is shared."""
    cuts = [0, *(edge for span in review.shared for edge in span), len(review.text)]
    return [
        (review.text[cuts[place] : cuts[place + 1]], place % 2 == 1)
        for place in range(len(cuts) - 1)
        if cuts[place] < cuts[place + 1]
    ]


def _author(review: Review) -> tuple[str | None, str | None]:
    return (review.reviewer, None if review.reviewer else review.id)


def _runs(text: str) -> Runs:
    found = list(WORD.finditer(text))
    words = [word[0].casefold() for word in found]
    length = UNSPACED_RUN if IS_UNSPACED.search(text) else RUN
    return [
        (tuple(words[first : first + length]), (found[first].start(), found[first + length - 1].end()))
        for first in range(len(words) - length + 1)
    ]


def _merged(spans: list[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in spans:
        if merged and start <= merged[-1][1]:
            start = merged.pop()[0]
        merged.append((start, end))
    return merged


def _same_device(one: Review, other: Review) -> bool:
    return "device" in one.extras and one.extras["device"] == other.extras.get("device")


def _days_apart(one: Review, other: Review) -> int:
    if not one.date or not other.date:
        return 0
    return abs((date.fromisoformat(one.date[:10]) - date.fromisoformat(other.date[:10])).days)
