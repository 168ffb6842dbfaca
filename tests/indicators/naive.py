"""The indicators written out pair by pair, as the definitions read."""

import math
import re
from collections import Counter, defaultdict
from itertools import combinations
from statistics import fmean, pvariance

import rjieba

from spamviz.indicators.text import lexicons


def words(text):
    text = re.sub("[\u3400-\u9fff]+", lambda run: f" {' '.join(rjieba.cut(run[0]))} ", text or "")
    return re.findall(r"[^\W_]+(?:'[^\W_]+)*", text.lower().replace("’", "'"))


def cosine(one, other):
    one, other = Counter(one), Counter(other)
    return (
        sum(one[word] * other[word] for word in one) / math.hypot(*one.values()) / math.hypot(*other.values())
    )


def mean(values):
    values = [value for value in values if value is not None]
    return fmean(values) if values else 0


def mean_cosine(texts):
    return mean(cosine(one, other) for one, other in combinations(filter(None, texts), 2))


def by(reviews, *keys):
    grouped = defaultdict(list)
    for review in reviews:
        key = tuple(review[key] for key in keys)
        if None not in key:
            grouped[key if len(keys) > 1 else key[0]].append(review)
    return grouped


def known(reviews, key):
    return [review[key] for review in reviews if review[key] is not None]


def averaged_shares(*sums):
    return {who: fmean(each[who] / (max(each.values()) or 1) for each in sums) for who in sums[0]}


def linguistic(reviews):
    english, chinese = lexicons.english_sentiment(), lexicons.chinese_sentiment()
    lists = {
        "PWF": english.positive | chinese.positive,
        "NWF": english.negative | chinese.negative,
        "SWF": english.subjective | chinese.subjective,
        "FPF": {"i", "my", "we're", "我们"},
        "SPF": {"you", "你别"},
    }
    values = defaultdict(lambda: defaultdict(float))
    for who, own in by(reviews, "reviewer").items():
        used = [word for review in own for word in words(review["text"])]
        for name, listed in lists.items():
            values[name][who] = mean(word in listed for word in used)
        for tag, count in Counter(map(lexicons.tag_of, used)).items():
            values[f"POS_{tag}"][who] = count / len(used)
        values["SAL"][who] = math.sqrt(len(used) / len(own))
        pairs = [(words(review["text"]), words(review["description"])) for review in own]
        values["SRD"][who] = mean(cosine(*pair) for pair in pairs if all(pair))
        values["BNF"][who] = sum(map(mentions, own)) / max(len(used), 1)
    return values


def mentions(review):
    if not review["brand"] or not review["text"]:
        return 0
    if not review["brand"].isascii():
        return review["text"].count(review["brand"])
    spaced = " ".join(word.removesuffix("'s") for word in words(review["text"]))
    return len(re.findall(rf"(?<!\S){' '.join(words(review['brand']))}(?!\S)", spaced))


def individual(reviews):
    products, values = by(reviews, "product"), defaultdict(dict)
    alike_ratings, alike_texts, praise, blame = (defaultdict(float) for _ in range(4))
    for who, own in by(reviews, "reviewer").items():
        values["RC"][who] = len(own)
        brands = by(own, "brand").values()
        shares = [len(brand) / sum(map(len, brands)) for brand in brands]
        values["BDS"][who] = -sum(share * math.log2(share) for share in shares)
        means = [fmean(known(brand, "rating")) for brand in brands if known(brand, "rating")]
        values["RDS"][who] = pvariance(means or [0])

        for repeats in by(own, "product").values():
            pairs = combinations(known(repeats, "rating"), 2)
            alike_ratings[who] += len(repeats) * mean(1 - abs(one - other) / 4 for one, other in pairs)
            alike_texts[who] += len(repeats) * mean_cosine(words(review["text"]) for review in repeats)
        days = [known(day, "rating") for day in by(own, "brand", "day").values()]
        praise[who] = sum(day.count(5) for day in days if day.count(5) >= 3)
        blame[who] = sum(low for day in days if (low := day.count(1) + day.count(2)) >= 2)

        deviations, early = [], []
        for review in own:
            if review["rating"] is not None:
                peers = products[review["product"]]
                deviations.append(abs(review["rating"] - fmean(known(peers, "rating"))) / 4)
                if review["day"] is not None:
                    rank = 1 + sum(day < review["day"] for day in known(peers, "day"))
                    early.append(deviations[-1] * rank**-1.5)
        values["GD_I"][who], values["ED"][who] = mean(deviations), mean(early)
    return {
        **values,
        "TP": averaged_shares(alike_ratings, alike_texts),
        "TPG": averaged_shares(praise, blame),
    }


def maximal_groups(reviews):
    bought = {who: set(known(own, "product")) for who, own in by(reviews, "reviewer").items()}
    sets = {
        frozenset(members): set.intersection(*(bought[who] for who in members))
        for size in range(2, len(bought) + 1)
        for members in combinations(bought, size)
    }
    sets = {members: common for members, common in sets.items() if len(common) >= 3}
    return {members: common for members, common in sets.items() if not any(members < more for more in sets)}


def collusive(reviews, tau=87, beta=270):
    groups, products, cells = (
        maximal_groups(reviews),
        by(reviews, "product"),
        by(reviews, "reviewer", "product"),
    )
    texts = {cell: [word for review in own for word in words(review["text"])] for cell, own in cells.items()}
    values = {
        name: defaultdict(float) for name in ("GTW", "GD_C", "GCS", "GMCS", "GETF", "GSR", "GS", "GSUP")
    }
    for members, common in groups.items():
        scores, ratios = defaultdict(list), []
        for product in common:
            own = [cells[who, product] for who in members]
            days = [min(known(each, "day")) for each in own if known(each, "day")]
            if len(days) > 1:
                scores["GTW"].append(1 - (max(days) - min(days)) / tau)
                scores["GETF"].append(1 - (max(days) - min(known(products[product], "day"))) / beta)
            ours = [fmean(known(each, "rating")) for each in own if known(each, "rating")]
            others = known([each for each in products[product] if each["reviewer"] not in members], "rating")
            if ours and others:
                scores["GD_C"].append(abs(fmean(ours) - fmean(others)) / 4)
            scores["GCS"].append(mean_cosine(texts[who, product] for who in members))
            anonymous = sum(review["reviewer"] is None for review in products[product])
            ratios.append(len(members) / (len(by(products[product], "reviewer")) + anonymous))
        scores["GSR"] = [fmean(ratios)]
        scores["GMCS"] = [fmean(mean_cosine(texts[who, product] for product in common) for who in members)]
        scores["GS"] = [len(members) / max(map(len, groups))]
        scores["GSUP"] = [len(common) / max(map(len, groups.values()))]
        for name, found in scores.items():
            for who in members:
                values[name][who] = max(values[name][who], *found)
    return values
