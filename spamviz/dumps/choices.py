"""What a user can settle about how files are read, and the question that asks for it."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

from spamviz.dumps.roles import ROLES
from spamviz.errors import InputError

# Each choice's answers, with the words that the dashboard shows for them.
ANSWERS = {
    "dates": {"day-first": "Day first", "month-first": "Month first", "year-first": "Year first"},
    "scale": {
        "5": "Out of 5", "10": "Out of 10", "20": "Out of 20", "50": "Out of 50", "100": "Out of 100",
        "thumbs": "Thumbs up or down",
    },
    "fake_label": {"1": "1 is fake", "-1": "-1 is fake", "0": "0 is fake", "2": "2 is fake"},
    "files_are": {"products": "One product each", "parts": "Parts of one product"},
}  # fmt: skip


class Question(InputError):
    """The files can be read in more than one way. `choice` is the field of Choices that settles it."""

    def __init__(
        self, problem: str, fix: str = "", choice: str = "columns", answers: tuple[str, ...] = ()
    ) -> None:
        super().__init__(f"{problem} {fix}".strip())
        self.problem, self.choice, self.answers = problem, choice, answers


@dataclass(frozen=True)
class Choices:
    """Whatever is left as None is worked out from the files."""

    columns: Mapping[str, str] = field(default_factory=dict)  # role to name or position; "" for no column
    dates: str | None = None
    scale: str | None = None
    fake_label: str | None = None
    files_are: str | None = None

    @staticmethod
    def of(columns: Mapping[str, Any] | None = None, **answers: Any) -> Choices:
        """Choices from a caller's keywords, checked."""
        for role in columns or {}:
            if role not in ROLES:
                raise InputError(f"There is no role {role!r}. The roles are {', '.join(ROLES)}.")
        given = {choice: str(answer) for choice, answer in answers.items() if answer is not None}
        for choice, answer in given.items():
            if answer not in ANSWERS[choice]:
                raise InputError(f"{choice} is one of {', '.join(ANSWERS[choice])}, not {answer!r}.")
        named = {role: "" if name is None else str(name) for role, name in (columns or {}).items()}
        return Choices(named, **given)

    def keywords(self) -> dict[str, Any]:
        """The choices that were made, as keywords of `load`."""
        return {name: value for name, value in asdict(self).items() if value}

    def over(self, earlier: Choices) -> Choices:
        """These choices, with earlier ones where these are silent."""
        taken = set(self.columns.values()) - {""}
        kept = {role: name for role, name in earlier.columns.items() if name not in taken}
        answers = {choice: getattr(self, choice) or getattr(earlier, choice) for choice in ANSWERS}
        return Choices({**kept, **self.columns}, **answers)

    def options(self) -> list[str]:
        """The same choices on the command line."""
        words = [word for role, name in self.columns.items() for word in ("--column", f"{role}={name}")]
        words += [f"--{self.dates}"] if self.dates else []
        for choice in ("scale", "fake_label", "files_are"):
            if answer := getattr(self, choice):
                words.append(f"--{choice.replace('_', '-')}={answer}")
        return words
