"""How alike a group's texts are. A member's reviews of one product count as one text."""

from typing import NamedTuple

import numpy as np

from spamviz.collusion.groups import groups
from spamviz.collusion.opinions import opinions
from spamviz.engine.buckets import bucket
from spamviz.indicators.arithmetic import mean_by, owners
from spamviz.indicators.collusive.meetings import crossed, meetings
from spamviz.indicators.indicator import indicator
from spamviz.indicators.text.bags import Bags, count_words, mean_cosines
from spamviz.indicators.text.words import split_words
from spamviz.study import Study, step


class MemberTexts(NamedTuple):
    bags: Bags
    of_opinion: np.ndarray  # each opinion's bag, or -1 if it is in no meeting


@step(meetings)
def member_texts(study: Study) -> MemberTexts:
    """Only the reviews in meetings are split into words, and they are a small part of most dumps."""
    held = study.get(opinions)
    needed = np.zeros(len(held) + 1, bool)  # the extra place answers for anonymous reviews
    needed[study.get(meetings).opinions] = True
    bag = np.where(needed, np.cumsum(needed, dtype=np.int32) - 1, -1)
    reviews = bucket(bag[held.of_review], int(needed.sum()))
    words = split_words(study.dump.evidence.reviews["text"].take(reviews.rows))
    return MemberTexts(count_words(words, reviews.starts, np.arange(len(reviews.rows))), bag)


@indicator(
    "GCS", "CBI", 3, "Members write alike",
    "The highest, over the group's products, of the mean cosine between two members' texts.",
    needs=("text",),
)  # fmt: skip
@step(member_texts)
def content_similarity(study: Study) -> np.ndarray:
    met, texts = study.get(meetings), study.get(member_texts)
    return met.highest(mean_cosines(texts.bags, met.bounds, texts.of_opinion[met.opinions]))


@indicator(
    "GMCS", "CBI", 4, "Members repeat themselves",
    "The mean, over the members, of the mean cosine between two of the member's own texts on the group's "
    "products.",
    needs=("text",),
)  # fmt: skip
@step(member_texts)
def member_content_similarity(study: Study) -> np.ndarray:
    found, texts = study.get(groups), study.get(member_texts)
    bounds, members, products = crossed(found.members, found.products)
    own = mean_cosines(texts.bags, bounds, texts.of_opinion[study.get(opinions).find(members, products)])
    return mean_by(owners(found.members.starts), own, len(found))
