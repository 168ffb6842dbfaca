"""A parameter is declared once. Sliders, `--set`, validation and the manual read the declaration."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from spamviz.errors import InputError

_SWITCH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


@dataclass(frozen=True)
class Parameter[T]:
    """A switch, one of `choices`, or a number from `low` to `high`, whole if the default is.

    A default of None stands for a value that the method works out from the data.
    """

    name: str
    default: T
    title: str
    help: str
    low: float = 0
    high: float = 1
    step: float | None = None
    choices: tuple[str, ...] = ()
    slider_high: float | None = None  # where a slider ends, if values up to `high` are rarely useful

    def check(self, value: Any) -> T:
        """The value in its own type. It may come as text, from `--set` or a URL."""
        if value is None and self.default is None:
            return self.default
        checked = self._parse(str(value).strip().lower())
        if checked is None:
            raise InputError(f"{self.name} must be {self.allowed}, not {value!r}.")
        return checked

    @property
    def allowed(self) -> str:
        if self.choices:
            return "one of " + ", ".join(self.choices)
        if isinstance(self.default, bool):
            return "true or false"
        kind = "a whole number" if isinstance(self.default, int) else "a number"
        return f"{kind} from {self.low:,.10g} to {self.high:,.10g}"

    def _parse(self, text: str) -> Any:
        if self.choices:
            return {choice.lower(): choice for choice in self.choices}.get(text)
        if isinstance(self.default, bool):
            return _SWITCH.get(text)
        try:
            number = float(text)
        except ValueError:
            return None
        if not self.low <= number <= self.high:
            return None
        if isinstance(self.default, int):
            return int(number) if number.is_integer() else None
        return number


def check_settings(given: Mapping[str, Any], accepted: Iterable[Parameter[Any]]) -> dict[str, Any]:
    """The given values, checked. A name that the work does not use is an error, since it may be a typo."""
    known = {parameter.name: parameter for parameter in accepted}
    for name in given:
        if name not in known:
            offer = f"Choose from: {', '.join(sorted(known))}." if known else "It takes none."
            raise InputError(f"There is no parameter {name!r} here. {offer}")
    return {name: known[name].check(value) for name, value in given.items()}
