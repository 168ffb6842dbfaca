"""Dates in the usual spellings, inside a sentence or as a count of seconds, as UTC times."""

from datetime import date

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from spamviz.dumps.cells import TEXT, Column, as_text, blanked, mask
from spamviz.dumps.choices import Question
from spamviz.dumps.dump import MS_PER_DAY
from spamviz.dumps.vocabulary import VALUES

TIME = pa.timestamp("ms")
_MONTHS = {name: int(month) for month, names in VALUES["months"].items() for name in names.split()}
_MONTH = f"(?P<name>{'|'.join(sorted(_MONTHS, key=len, reverse=True))})"
_CLOCK = (
    r"(?:(?P<before>上午|下午|午前|午後|오전|오후)\s*)?(?P<hour>\d{1,2}):(?P<minute>\d\d)"
    r"(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d{1,9}))?)?\s*(?:(?P<half>[ap])\.?m\b\.?)?\s*"
    rf"(?:utc|gmt|z\b|(?P<zone>{'|'.join(VALUES['zones'])})\b)?\s*"
    r"(?:(?P<sign>[-+])(?P<hours>\d\d?):?(?P<minutes>\d\d)?\b)?"
)
_EITHER_WAY = (
    r"(?:^|[^\d])(?P<first>\d\d?)(?P<mark>[-/.]) ?(?P<middle>\d\d?)[-/.] ?(?P<year>\d{4}|\d\d)(?:$|[^\d])"
)
_SPELLINGS = (
    r"(?P<year>\d{4})\s*[-/.年년]\s*(?P<month>\d\d?)\s*[-/.月월]\s*(?P<day>\d\d?)(?:$|[^\d])",
    _EITHER_WAY,
    r"^(?P<year>(?:19|20)\d\d)(?P<month>[01]\d)(?P<day>[0-3]\d)(?:$|t|\s)",
    r"^(?P<month>\d\d?) (?P<day>\d\d?), (?P<year>\d{4})$",  # Amazon's research dumps
    rf"(?P<year>\d{{4}})[-/ ]{_MONTH}[-/ ](?P<day>\d\d?)\b",
    rf"(?:^|[^\pL]){_MONTH}[-. ]+(?P<day>\d\d?)(?:st|nd|rd|th)?[-, ]+(?P<year>\d{{4}})",
    rf"^{_MONTH}\.? (?P<day>\d\d?), '?(?P<year>\d\d)\s*$",
    rf"\b(?P<day>\d\d?)(?:st|nd|rd|th|er|º)?[-./ ]*(?:de |of )?"
    rf"{_MONTH}[-.,/ ]*(?:de )?(?P<year>\d{{4}}|\d\d\b)",
)
# Enough for the day an account or a shop began. As reviews' dates they would put strangers on one day.
_COARSE = (
    rf"(?:^|[^\pL]){_MONTH}[-., ]+(?:de )?(?P<year>\d{{4}})",
    r"^(?P<year>\d{4})(?:[-/年](?P<month>\d\d?)月?)?$",
)
_SERIAL_OF_1970 = 25_569  # spreadsheets count days from the end of 1899


def as_dates(column: Column, order: str = "day-first", coarse: bool = False) -> Column:
    """Null for whatever is no date. `coarse` also takes a bare month or year, and years long ago."""
    times = _standard(column)
    if times is None and not coarse and (numbers := _cast(column, pa.float64())) is not None:
        counts = numbers.to_numpy()
        if not (((counts > 1.9e7) & (counts < 2.1e7)) | ((counts > 1.9e13) & (counts < 2.1e13))).any():
            times = _times(_from_counts(counts))  # and not digits such as 20240131
    if times is None:
        coded = as_text(column).dictionary_encode().combine_chunks()
        times = _times(_from_spellings(coded.dictionary, order, coarse)).take(coded.indices)
    # Programs write the year 1, 1900, 1970 or 9999 where they have no date.
    first, last = (np.datetime64(year, "ms").astype(int) for year in ("1700" if coarse else "1971", "2200"))
    counts = times.cast(pa.int64())
    return blanked(times, pc.or_(pc.less(counts, first), pc.greater(counts, last)))


def at_clock(dates: Column, clocks: Column) -> Column:
    """Bare days, with the time of day from a column of its own."""
    coded = as_text(clocks).dictionary_encode().combine_chunks()
    since = pa.array(_since_midnight(pc.extract_regex(_plain(coded.dictionary), _CLOCK)).astype(np.int64))
    counts = dates.cast(pa.int64())
    bare = pc.equal(pc.floor_temporal(dates, unit="day"), dates)
    return pc.add(counts, pc.if_else(bare, pc.fill_null(since.take(coded.indices), 0), 0)).cast(TIME)


def read_dates(column: Column, name: str, where: str, order: str | None = None) -> Column:
    """A column's dates, with null for whatever is none. Asks if they could be day first or month first."""
    return as_dates(column, order_of(column, name, where, order) or "day-first")


def order_of(column: Column, name: str, where: str, chosen: str | None) -> str | None:
    """Which way round dates such as 03/04/2024 are. None if the column has none of that kind."""
    if column.type != TEXT or _standard(column) is not None or _cast(column, pa.float64()) is not None:
        return None
    days = pc.replace_substring_regex(_plain(column.unique()), _CLOCK, " ").unique()
    days = days.filter(pc.invert(pc.match_substring_regex(days, _SPELLINGS[0])))
    days = days.filter(pc.match_substring_regex(days, _EITHER_WAY))
    if not len(days):
        return None
    read = {
        order: _from_spellings(days, order, False) for order in ("day-first", "month-first", "year-first")
    }
    soon = (date.today().toordinal() - date(1970, 1, 1).toordinal() + 366) * MS_PER_DAY
    possible = ~np.isnan(read["day-first"]) | ~np.isnan(read["month-first"])
    fitting = [order for order in ("day-first", "month-first") if not np.isnan(read[order][possible]).any()]
    if chosen in fitting or (chosen == "year-first" and not np.isnan(read[chosen]).all()):
        return chosen
    past = {order: (times < soon).mean() for order, times in read.items()}
    year_may_lead = past["year-first"] > 0.9  # a few may be slips
    if year_may_lead and all(past["year-first"] > past[order] for order in fitting):
        return "year-first"

    def example(rows: np.ndarray) -> str:
        return str(min(days.filter(rows).to_pylist())).strip()[:40]

    parts = pc.extract_regex(days, _EITHER_WAY)
    first, last = (len(parts.field(name).unique()) for name in ("first", "year"))
    if fitting and not chosen and first < last and year_may_lead:
        # A few days of the month over many years is less likely than the reverse.
        answers = ("year-first", *fitting)
        raise Question(
            f'{where}: the dates in "{name}" could start or end with the year ({example(possible)}).',
            f"Pass {' or '.join(f'--{answer}' for answer in answers)}.", "dates", answers,
        )  # fmt: skip
    if not fitting:
        both = [example(possible & np.isnan(read[order])) for order in ("month-first", "day-first")]
        if chosen:  # the user knows best, and the dates that don't fit are reported as unreadable
            return chosen
        problem = (
            f'{where}: the dates in "{name}" are day first ({both[0]}) and also month first ({both[1]}).'
        )
    elif chosen:
        wrong = example(possible & np.isnan(read[chosen]))
        raise Question(
            f'{where}: the dates in "{name}" can\'t be {chosen.replace("-", " ")} ({wrong}).',
            f"Pass --{fitting[0]}.", "dates", tuple(fitting),
        )  # fmt: skip
    else:
        differing = possible & (read["day-first"] != read["month-first"])
        dotted = pc.all(pc.equal(parts.field("mark"), ".")).as_py()
        if len(fitting) == 1 or dotted or not differing.any():  # no country writes month.day.year
            return fitting[0]
        problem = f'{where}: the dates in "{name}" could be day first or month first ({example(differing)}).'
    raise Question(problem, "Pass --day-first or --month-first.", "dates", ("day-first", "month-first"))


def _cast(column: Column, kind: pa.DataType) -> Column | None:
    try:
        column.slice(0, 50).cast(kind)  # a cast fails slowly, so try a few first
        return column.cast(kind, safe=False)
    except pa.ArrowInvalid, pa.ArrowNotImplementedError:
        return None


def _standard(column: Column) -> Column | None:
    """The times in a column that is typed, or all in ISO 8601."""
    if pa.types.is_timestamp(column.type) or pa.types.is_date(column.type):
        return column.cast(TIME, safe=False)
    if column.type == TEXT:
        for kind in (TIME, pa.timestamp("ms", "UTC"), pa.timestamp("us"), pa.timestamp("us", "UTC")):
            if (times := _cast(column, kind)) is not None:
                return times.cast(TIME, safe=False)
    return None


def _times(milliseconds: np.ndarray) -> Column:
    missing = np.isnan(milliseconds)
    return pa.chunked_array(
        [pa.array(np.where(missing, 0, milliseconds).astype(np.int64), TIME, mask=missing)]
    )


def _from_counts(counts: np.ndarray) -> np.ndarray:
    """Seconds, or their thousandths, since 1970, or a spreadsheet's days. Their sizes tell them apart."""
    milliseconds = np.full(len(counts), np.nan)
    for per_second in (1, 1e3, 1e6, 1e9):
        fits = (counts >= 3e8 * per_second) & (counts < 5e9 * per_second)
        milliseconds[fits] = counts[fits] * 1e3 / per_second
    serial = (counts >= 30_000) & (counts < 70_000)
    milliseconds[serial] = np.round((counts[serial] - _SERIAL_OF_1970) * 86_400) * 1e3
    return np.round(milliseconds)


def _plain(texts: pa.Array) -> pa.Array:
    if not pc.all(pc.string_is_ascii(texts)).as_py():
        texts = pc.utf8_normalize(texts, "NFKC")
    texts = pc.utf8_trim(pc.utf8_lower(pc.utf8_slice_codeunits(texts, 0, 200)), " \t\r\n\"'")
    texts = pc.replace_substring_regex(texts, r"^(20\d{6})t?(\d\d)(\d\d)(\d\d)z?$", r"\1 \2:\3:\4")
    return pc.replace_substring_regex(texts, r"(/\d{4}):", r"\1 ")  # as web servers write them


def _from_spellings(texts: pa.Array, order: str, coarse: bool) -> np.ndarray:
    """Milliseconds since 1970, or NaN."""
    texts = _plain(texts)
    # With the clock taken out, few different days are left to read.
    days = pc.replace_substring_regex(texts, _CLOCK, " ").dictionary_encode()
    midnights = np.full(len(days.dictionary), np.nan)
    left = np.arange(len(midnights))
    for spelling in (*_SPELLINGS, *(_COARSE if coarse else ())):
        if len(left):
            parts = pc.extract_regex(days.dictionary.take(left), spelling)
            found = mask(parts.is_valid())
            if found.any():
                midnights[left[found]] = _midnights(parts.filter(found), order)
            left = left[~found]
    if len(left):
        counts = pc.extract_regex(
            days.dictionary.take(left), r"^(?:/date\()?(?P<count>\d+(?:[.,]\d+)?(?:e\+?\d+)?)(?:\)/)?$"
        )
        digits = pc.replace_substring(pc.struct_field(counts, "count"), ",", ".")
        midnights[left] = _from_counts(digits.cast(pa.float64()).to_numpy(zero_copy_only=False))
    return midnights[days.indices.to_numpy()] + _since_midnight(pc.extract_regex(texts, _CLOCK))


def _number(parts: pa.StructArray, name: str, otherwise: int = 0) -> np.ndarray:
    if parts.type.get_field_index(name) < 0:
        return np.full(len(parts), otherwise)
    digits = pc.struct_field(parts, name)
    return pc.fill_null(blanked(digits, pc.equal(digits, "")).cast(pa.int64()), otherwise).to_numpy()


def _looked_up(words: pa.Array, numbers: dict[str, int]) -> np.ndarray:
    places = pc.fill_null(pc.index_in(words, pa.array(list(numbers), words.type)), len(numbers))
    return np.array([*numbers.values(), 0])[places.to_numpy()]


def _midnights(parts: pa.StructArray, order: str) -> np.ndarray:
    year, month, day = _number(parts, "year"), _number(parts, "month", 1), _number(parts, "day", 1)
    if parts.type.get_field_index("name") >= 0:
        month = _looked_up(parts.field("name"), _MONTHS)
    if parts.type.get_field_index("first") >= 0:
        first, middle = _number(parts, "first"), _number(parts, "middle")
        ways = {
            "day-first": (year, middle, first),
            "month-first": (year, first, middle),
            "year-first": (first, middle, year),
        }
        year, month, day = ways[order]
    year = np.where(year < 70, year + 2000, np.where(year < 100, year + 1900, year))
    months = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    days = months.astype("datetime64[D]") + (day - 1).astype("timedelta64[D]")
    real = (month >= 1) & (month <= 12) & (days.astype("datetime64[M]") == months)
    return np.where(real, days.astype(np.int64) * float(MS_PER_DAY), np.nan)


def _since_midnight(clock: pa.StructArray) -> np.ndarray:
    """Milliseconds from the written day's midnight in UTC; 0 where there is no possible clock."""
    if clock.null_count == len(clock):
        return np.zeros(len(clock))
    half = _looked_up(pc.struct_field(clock, "half"), {"a": 1, "p": 2})
    half += _looked_up(
        pc.struct_field(clock, "before"), {"上午": 1, "午前": 1, "오전": 1, "下午": 2, "午後": 2, "오후": 2}
    )
    hour = _number(clock, "hour")
    hour = np.where(half > 0, hour % 12 + 12 * (half > 1), hour)
    sign = _looked_up(pc.struct_field(clock, "sign"), {"+": 1, "-": -1})
    ahead = sign * (60 * _number(clock, "hours") + _number(clock, "minutes"))
    ahead = np.where(sign, ahead, 60 * _looked_up(pc.struct_field(clock, "zone"), VALUES["zones"]))
    thousandths = pc.utf8_slice_codeunits(pc.utf8_rpad(pc.struct_field(clock, "fraction"), 3, "0"), 0, 3)
    seconds = (60 * hour + _number(clock, "minute") - ahead) * 60 + _number(clock, "second")
    since = 1000 * seconds + pc.fill_null(thousandths.cast(pa.int64()), 0).to_numpy()
    return np.where((hour <= 24) & (_number(clock, "minute") < 60), since, 0)
