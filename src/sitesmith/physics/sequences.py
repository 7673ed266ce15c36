"""Sets of short duplexes that between them hold every tetramer."""

import numpy as np

from sitesmith.alphabet import decode, encode, reverse_complement
from sitesmith.tables.kmers import reverse_complement_index

_ATTEMPTS = 200
_CAPS = encode("GC")


def other_strand(sequence: str) -> str:
    return decode(reverse_complement(encode(sequence)))


def covering_duplexes(length: int, rng: np.random.Generator) -> list[str]:
    """Few sequences with G or C at both ends, whose measured steps hold each tetramer on one strand or the other."""
    cores = min((_greedy_cover(length - 2, rng) for _ in range(_ATTEMPTS)), key=len)
    return [decode(np.array([rng.choice(_CAPS), *core, rng.choice(_CAPS)])) for core in cores]


def _greedy_cover(length: int, rng: np.random.Generator) -> list[list[int]]:
    partner = reverse_complement_index(4)
    uses = np.zeros(256)
    cores = []
    while not uses.all():
        tetramer = int(rng.choice(np.flatnonzero(uses == 0)))
        core = [tetramer >> 6, tetramer >> 4 & 3, tetramer >> 2 & 3]
        while len(core) < length:
            core.append(tetramer & 3)
            uses[[tetramer, partner[tetramer]]] += 1
            first = tetramer % 64 * 4
            tetramer = first + int(np.argmin(uses[first : first + 4] + rng.random(4)))
        cores.append(core)
    return cores
