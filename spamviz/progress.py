"""Long work says what it is doing; whoever started it decides who listens."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Listener = Callable[[str, float | None], None]

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


def report(doing: str, done: float | None = None) -> None:
    """Say what is under way and, if known, the share done. A listener cancels the work by raising."""
    if listener := _listener.get():
        listener(doing, done)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)
