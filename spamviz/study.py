"""A dump with settings, and the steps computed from them.

A step declares what it reads, and sees nothing else. So its value can be remembered under exactly
those inputs: a window slider rebuilds the graph and leaves the groups, and a step that declares no
labels can't leak them.
"""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

from spamviz.dumps.dump import Dump
from spamviz.dumps.labels import Labels
from spamviz.errors import InputError
from spamviz.parameters import Parameter


class Memory(Protocol):
    def recall[T](self, key: Hashable, compute: Callable[[], T]) -> T: ...


class CallMemory:
    """Remembers steps for the length of one call. The dashboard brings a shared cache instead."""

    def __init__(self) -> None:
        self._values: dict[Hashable, Any] = {}

    def recall[T](self, key: Hashable, compute: Callable[[], T]) -> T:
        if key not in self._values:
            self._values[key] = compute()
        return self._values[key]


@dataclass(frozen=True, eq=False)
class Step[T]:
    compute: Callable[[Study], T]
    parameters: tuple[Parameter[Any], ...]
    uses_labels: bool


def step[T](
    *reads: Parameter[Any] | Step[Any], labels: bool = False
) -> Callable[[Callable[[Study], T]], Step[T]]:
    """Declare a step with the parameters and other steps that it reads, and whether it reads labels."""
    steps = [read for read in reads if isinstance(read, Step)]
    own = [read for read in reads if isinstance(read, Parameter)]
    parameters = tuple(dict.fromkeys([*own, *(parameter for read in steps for parameter in read.parameters)]))
    return lambda compute: Step(compute, parameters, labels or any(read.uses_labels for read in steps))


@dataclass(frozen=True, eq=False)
class Study:
    dump: Dump
    settings: Mapping[str, Any] = field(default_factory=dict)
    labels: Labels | None = None  # a sample of the truth
    decisions: Labels | None = None  # moderators' verdicts, which are no sample
    memory: Memory = field(default_factory=CallMemory)
    inside: Step[Any] | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.dump, Dump):
            raise InputError(
                f"This takes a dump, not a {type(self.dump).__name__}. Read it first, with spamviz.load(...)."
            )

    def value[T](self, parameter: Parameter[T]) -> T:
        if self.inside and parameter not in self.inside.parameters:
            raise LookupError(f"{self.inside.compute.__name__} does not declare {parameter.name}")
        return parameter.check(self.settings.get(parameter.name, parameter.default))

    def get[T](self, wanted: Step[T]) -> T:
        seen = replace(self, inside=wanted)
        if not wanted.uses_labels:
            seen = replace(seen, labels=None, decisions=None)
        return self.memory.recall(self.key(wanted), lambda: wanted.compute(seen))

    def key(self, wanted: Step[Any]) -> Hashable:
        """Everything that the step's value depends on."""
        if wanted.uses_labels and self.inside and not self.inside.uses_labels:
            raise LookupError(f"{self.inside.compute.__name__} does not declare labels")
        known = (self.labels, self.decisions) if wanted.uses_labels else ()
        return (
            self.dump.fingerprint,
            wanted.compute,
            tuple(self.value(parameter) for parameter in wanted.parameters),
            tuple(labels and labels.version for labels in known),
        )

    def with_settings(self, **settings: Any) -> Study:
        return replace(self, settings={**self.settings, **settings})
