"""A long run of base codes, written once from text. It stays in memory while small, and then moves to a file."""

import weakref
from tempfile import TemporaryFile
from typing import BinaryIO

import numpy as np

from sitesmith.alphabet import CODES, N
from sitesmith.jit import kernel

_IN_MEMORY = 1 << 26
_PIECE = 1 << 18  # stays in the processor's cache from text to codes


class Runs:
    """The stretches of the tape where something holds."""

    def __init__(self) -> None:
        self._edges = [np.zeros(0, np.int64)]
        self._inside = False

    def extend(self, position: int, holds: np.ndarray | bool) -> None:
        if holds is not self._inside:
            self._edges.append(position + np.flatnonzero(np.diff(np.atleast_1d(holds), prepend=self._inside)))
            self._inside = bool(np.atleast_1d(holds)[-1])

    def edges(self) -> np.ndarray:
        """Where each stretch begins and ends, in turn."""
        self._edges = [np.concatenate(self._edges)]
        return self._edges[0]


class Tape:
    def __init__(self) -> None:
        self.size = 0
        self._buffer = np.empty(_IN_MEMORY, np.uint8)  # pages that are never written cost nothing
        self._file: BinaryIO | None = None
        self.known, self.masked = Runs(), Runs()  # bases that are not N, and those in lower case

    def write(self, text: str) -> np.ndarray:
        """Append letters, and count the A, C, G, T and ambiguous ones. Any others are missing from the counts."""
        counts = np.zeros(N + 1, np.int64)
        for first in range(0, len(text), _PIECE):
            letters = np.frombuffer(text[first : first + _PIECE].encode("ascii", "replace"), np.uint8)
            if self._file is None and self.size + len(letters) > len(self._buffer):
                self._file = TemporaryFile()  # noqa: SIM115
                weakref.finalize(self, self._file.close)
                self._file.write(self._buffer[: self.size].data)
                self._buffer = np.empty(_PIECE, np.uint8)
            codes = self._buffer[0 if self._file else self.size :][: len(letters)]
            all_plain = _encode(letters, CODES, codes, counts)
            self.known.extend(self.size, True if all_plain else codes < N)
            self.masked.extend(self.size, False if letters.max() < ord("a") else letters >= ord("a"))
            if self._file:
                self._file.write(codes.data)
            self.size += len(codes)
        return counts

    def read(self, start: int, stop: int) -> np.ndarray:
        """Codes, with N beyond the ends. They may be the tape's own memory: do not write to them."""
        if self._file is None and 0 <= start <= stop <= self.size:
            return self._buffer[start:stop]
        codes = np.full(stop - start, N, np.uint8)
        first, last = max(start, 0), min(stop, self.size)
        if first < last and self._file:
            self._file.seek(first)
            self._file.readinto(codes[first - start : last - start].data)  # type: ignore[attr-defined]
        elif first < last:
            codes[first - start : last - start] = self._buffer[first:last]
        return codes


@kernel
def _encode(letters: np.ndarray, table: np.ndarray, codes: np.ndarray, counts: np.ndarray) -> bool:
    """`table[letters]`, counted. True if all are plain bases, whose codes follow from two of their bits."""
    u, all_plain = np.uint8, True
    for first in range(0, len(letters), 224):  # few enough for counters of one byte, which vectorise widest
        source, target = letters[first : first + 224], codes[first : first + 224]
        a = c = g = t = u(0)
        for i in range(len(source)):
            upper = u(source[i] & u(0xDF))
            target[i] = u(u(upper >> u(1)) ^ u(upper >> u(2))) & u(3)
            a, c, g = u(a + u(upper == u(65))), u(c + u(upper == u(67))), u(g + u(upper == u(71)))
            t = u(t + u(u(upper | u(1)) == u(85)))
        if np.int64(a) + c + g + t == len(source):
            counts[0], counts[1], counts[2], counts[3] = counts[0] + a, counts[1] + c, counts[2] + g, counts[3] + t
        else:
            all_plain = False
            for i in range(len(source)):
                target[i] = table[source[i]]
                counts[min(target[i], N)] += target[i] <= N
    return all_plain
