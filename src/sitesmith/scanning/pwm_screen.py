"""Find the hits of many PWMs at once: a screen in bytes, then exact scores for the few windows that pass it.

The sequence is packed four bases to a byte. A lane is one strand of one motif at one offset from a byte boundary. For
each byte that a lane covers, a table gives what those four bases lose against the best score, as a share of the loss
that the threshold allows, scaled to 254 and rounded down. Sums stop at 255, so no hit can saturate its lane. Many
motifs fill the 64 lanes with four offsets each; a few fill them with more offsets, and take longer strides.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sitesmith.alphabet import N
from sitesmith.jit import kernel
from sitesmith.scanning.exact_null import NEVER
from sitesmith.simd import LANES, add, aligned_zeros, load, lowest_bit, unsaturated

_PATTERNS_A_GROUP = LANES // 4


class Pattern(NamedTuple):
    """One strand of one motif."""

    losses: np.ndarray  # (width, 4), as read along the forward strand
    allowed: int
    first: int  # the screen reads only the columns from `first` up to `last`
    last: int
    best: float

    def reversed(self) -> "Pattern":
        width = len(self.losses)
        return self._replace(losses=self.losses[::-1, ::-1], first=width - self.last, last=width - self.first)


class _Patterns(NamedTuple):
    losses: np.ndarray
    widths: np.ndarray
    allowed: np.ndarray
    firsts: np.ndarray
    spans: np.ndarray


class PwmScreen:
    def __init__(self, patterns: Sequence[Pattern]) -> None:
        allowed, firsts, lasts = np.array([pattern[1:4] for pattern in patterns]).T.copy()
        widths, spans = np.array([len(pattern.losses) for pattern in patterns]), lasts - firsts
        losses = np.full((len(patterns), widths.max(), N + 1), NEVER, np.int32)
        for own, pattern in zip(losses, patterns, strict=True):
            own[: len(pattern.losses), :N] = pattern.losses
        self._patterns = _Patterns(losses, widths, allowed, firsts, spans)
        self._groups = []
        for members in np.split(spans.argsort(kind="stable"), range(_PATTERNS_A_GROUP, len(spans), _PATTERNS_A_GROUP)):
            stride = LANES // len(members) // 4 * 4
            table = aligned_zeros(((stride + spans[members].max() + 2) // 4, 256, LANES), np.uint8)
            _tabulate(table, members, stride, self._patterns)
            self._groups.append((table, members, stride))

    def find(self, codes: np.ndarray, first: int, last: int) -> np.ndarray:
        """Rows of (pattern, start, loss) for the hits that start from `first` up to `last`."""
        codes = codes[first:]
        packed = _pack(codes, max(len(table) for table, _, _ in self._groups))
        found = np.concatenate([_find(*group, self._patterns, codes, packed, last - first) for group in self._groups])
        found[:, 1] += first
        return found


@kernel
def _tabulate(table: np.ndarray, members: np.ndarray, stride: int, patterns: _Patterns) -> None:
    losses, _, allowed, firsts, spans = patterns
    shares = np.empty((4, 4, LANES), np.float32)
    for byte in range(len(table)):
        for lane in range(LANES):
            for slot in range(4):
                for base in range(4):
                    share = 255.0
                    if lane // stride < len(members):
                        pattern, position = members[lane // stride], 4 * byte + slot - lane % stride
                        loss = (
                            losses[pattern, firsts[pattern] + position, base] if 0 <= position < spans[pattern] else 0
                        )
                        share = min(254 * loss / (allowed[pattern] + 0.5), 255.0)
                    shares[slot, base, lane] = share
        for word in range(256):
            a, b, c, d = shares[0, word & 3], shares[1, word >> 2 & 3], shares[2, word >> 4 & 3], shares[3, word >> 6]
            row = table[byte, word]
            for lane in range(len(row)):
                row[lane] = min(np.int32(a[lane] + b[lane] + c[lane] + d[lane]), np.int32(255))


@kernel
def _pack(codes: np.ndarray, spare: int) -> np.ndarray:
    """Four bases a byte, the first in the lowest bits. N packs as A; the exact score then rejects it."""
    whole = len(codes) // 4
    packed, words = np.zeros(whole + 1 + spare, np.uint8), codes[: 4 * whole].view(np.uint32)
    for index in range(whole):
        packed[index] = np.uint32((words[index] & np.uint32(0x03030303)) * np.uint32(0x01041040)) >> np.uint32(24)
    for position in range(4 * whole, len(codes)):
        packed[whole] |= (codes[position] & 3) << 2 * (position & 3)
    return packed


@kernel
def _screen(table: np.ndarray, packed: np.ndarray, bytes_a_step: int, first: int, last: int, out: np.ndarray) -> int:
    count = 0
    for byte in range(first, last, bytes_a_step):
        lanes = load(table, packed[np.uintp(byte)] * LANES)
        for ahead in range(1, len(table)):
            lanes = add(lanes, load(table, (ahead * 256 + packed[np.uintp(byte + ahead)]) * LANES))
        passed = unsaturated(lanes)
        if passed:
            out[count, 0], out[count, 1] = byte, passed
            count += 1
    return count


@kernel
def _find(
    table: np.ndarray,
    members: np.ndarray,
    stride: int,
    patterns: _Patterns,
    codes: np.ndarray,
    packed: np.ndarray,
    limit: int,
) -> np.ndarray:
    losses, widths, allowed, firsts, _ = patterns
    steps = 1024
    survivors, hits, count = np.empty((steps, 2), np.uint64), np.empty((1024, 3), np.int64), 0
    bytes_a_step, end = stride // 4, (min(limit + losses.shape[1], len(codes)) + 3) // 4
    for first in range(0, end, steps * bytes_a_step):
        passing = _screen(table, packed, bytes_a_step, first, min(first + steps * bytes_a_step, end), survivors)
        if count + passing * LANES > len(hits):
            grown = np.empty((2 * count + passing * LANES, 3), np.int64)
            for hit in range(count):
                grown[hit, 0], grown[hit, 1], grown[hit, 2] = hits[hit, 0], hits[hit, 1], hits[hit, 2]
            hits = grown
        for survivor in range(passing):
            passed = survivors[survivor, 1]
            while passed:
                lane = lowest_bit(passed)
                passed &= passed - np.uint64(1)
                pattern = members[lane // stride]
                start = 4 * np.int64(survivors[survivor, 0]) + lane % stride - firsts[pattern]
                if 0 <= start < limit and start + widths[pattern] <= len(codes):
                    loss = 0
                    for position in range(widths[pattern]):
                        loss += losses[pattern, position, codes[start + position]]
                    hits[count, 0], hits[count, 1], hits[count, 2] = pattern, start, loss
                    count += loss <= allowed[pattern]
    return hits[:count]
