"""Labels as 1/0, Y/N or words."""

import pyarrow as pa

from spamviz.dumps.cells import Column, by_distinct, counted, word
from spamviz.dumps.choices import Question
from spamviz.dumps.vocabulary import VALUES, rank, says

_YES_OR_NO = dict.fromkeys(VALUES["yes"], 1) | dict.fromkeys(VALUES["no"], 0)
_VERDICTS = dict.fromkeys(VALUES["fake"], 1) | dict.fromkeys(VALUES["genuine"], 0)


def strange_labels(column: Column) -> list[str]:
    """The values that can be no label."""
    found = set(counted(column)) - set(VALUES["unlabelled"])
    return [] if found == {"1", "2"} else sorted(found - {*_YES_OR_NO, *_VERDICTS, "-1"})


def meanings_of(column: Column, name: str, where: str, fake_label: str | None) -> dict[str, int]:
    """1 (fake) or 0 (genuine) for each word that the column may hold."""
    found = set(counted(column))
    numbers = found & {"-1", "0", "1", "2"}
    if fake_label:
        # Beside 0 and 1, -1 is the usual mark for "no label".
        genuine = numbers - {fake_label} - ({"-1"} if len(numbers) > 2 else set())
        if fake_label == "-1" and len(numbers) > 2:
            genuine -= {"0"}
        return _YES_OR_NO | {"0": -1, "1": -1} | _VERDICTS | dict.fromkeys(genuine, 0) | {fake_label: 1}
    says_which = rank(name, "label") in (1, 2)  # "is_fake" does, and "label" does not
    if "2" in numbers or ("-1" in numbers and not says_which):
        answers = tuple(sorted(numbers | {"1"}, key=int, reverse=True))
        raise Question(
            f'{where}: the labels in "{name}" are {" and ".join(answers)}, and either could mean fake.',
            f"Pass {' or '.join(f'--fake-label={answer}' for answer in answers)}.",
            "fake_label",
            answers,
        )
    answers_to_name = _YES_OR_NO | ({} if "0" in numbers else {"-1": 0})
    if says(name, "label", "inverse"):
        answers_to_name = {text: 1 - answer for text, answer in answers_to_name.items()}
    return answers_to_name | _VERDICTS


def as_labels(column: Column, meanings: dict[str, int]) -> Column:
    known = {text: meaning for text, meaning in meanings.items() if meaning >= 0}
    return by_distinct(column, lambda text: known.get(word(text)), pa.int8())
