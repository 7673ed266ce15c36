"""What a feature becomes when its k-mer is read on the other strand."""

import re
from collections.abc import Iterable, Sequence

from sitesmith.errors import InputError, listing

_FLIP = {"shift", "tilt", "shear", "buckle"}
_SAME = {
    *("slide", "rise", "roll", "twist", "helt", "stretch", "stagger", "propeller", "prot", "opening"),
    *("minor", "major", "mgw", "majorgw", "mgd", "ep"),
}
_STRAND_WORDS = {"forward": "reverse", "reverse": "forward"}


class StrandRules:
    """The usual conventions, and the user's word for columns that they do not cover."""

    def __init__(self, same: Iterable[str] = (), flip: Iterable[str] = (), swap: Iterable[str] = ()) -> None:
        self._signs = {name.lower(): sign for names, sign in [(same, 1), (flip, -1)] for name in _split(names)}
        self._partners: dict[str, str] = {}
        for pair in swap:
            names = [name.lower() for name in _split([pair])]
            if len(names) != 2:
                raise InputError(f"--swap takes two columns, as in --swap before,after; not {pair!r}.")
            self._partners |= {names[0]: names[1], names[1]: names[0]}

    def for_columns(self, source: object, columns: Sequence[str]) -> tuple[list[int], list[int]]:
        """For each column, the column that holds its value on the other strand, and the sign that it takes."""
        rules = {name: self._rule(name, columns) for name in columns}
        if unknown := [name for name, rule in rules.items() if rule is None]:
            raise InputError(
                f"{source} lists one k-mer of each reverse-complement pair. Say what happens to {listing(unknown)} "
                "on the other strand: --same COLUMN, --flip COLUMN (changes sign) or --swap A,B."
            )
        known = [rule for rule in rules.values() if rule]
        return [partner for partner, _ in known], [sign for _, sign in known]

    def _rule(self, name: str, columns: Sequence[str]) -> tuple[int, int] | None:
        lower, key = [column.lower() for column in columns], name.lower()
        stem = re.sub(r"[_ .]?[12]$", "", key)
        sign = self._signs.get(key) or (-1 if stem in _FLIP else 1 if stem in _SAME else None)
        partner = self._partners.get(key)
        if partner is None and key not in self._signs and stem != key and stem in _FLIP | _SAME:
            partner = key[:-1] + "21"[int(key[-1]) - 1]
        if partner is None and key not in self._signs and key.startswith(tuple(_STRAND_WORDS)):
            partner = _STRAND_WORDS[key[:7]] + key[7:]
        if partner is not None:
            return (lower.index(partner), sign or 1) if partner in lower else None
        return (columns.index(name), sign) if sign else None


def _split(names: Iterable[str]) -> list[str]:
    return [part.strip() for name in names for part in name.split(",")]
