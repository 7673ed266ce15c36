"""The one error that a user can mend, and helpers for wording it."""

from collections.abc import Collection, Iterable
from numbers import Real


class InputError(ValueError):
    """Bad input or options. The message names the file, the line and the remedy."""


def bad_line(source: object, line: int, problem: str) -> InputError:
    return InputError(f"{source}, line {line}: {problem}")


def listing(items: Iterable[object], most: int = 8) -> str:
    """`a, b, c and 12 more`: enough to recognise a set without flooding the terminal."""
    names = [str(item) for item in items]
    rest = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def require_choice(option: str, value: str, choices: Collection[str]) -> None:
    if value not in choices:
        raise InputError(f"{option} {value!r} is not known; choose from {', '.join(choices)}.")


def require_range(option: str, value: float | None, low: float, high: float = float("inf")) -> None:
    if value is not None and not (isinstance(value, Real) and low <= value <= high):
        span = f"at least {low:g}" if high == float("inf") else f"from {low:g} to {high:g}"
        raise InputError(f"{option} must be {span}, not {value!r}.")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
