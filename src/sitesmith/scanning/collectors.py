"""Where hits wait for their q-values."""

import os
from collections import defaultdict
from collections.abc import Iterator
from tempfile import SpooledTemporaryFile

import numpy as np

_BATCH = 1 << 16


class Spill:
    """Every hit, on disk once there are many. Each pass over the genome adds to the same numbered chunks."""

    def __init__(self, dtype: np.dtype) -> None:
        self.dtype = dtype
        self._file = SpooledTemporaryFile(1 << 24)  # noqa: SIM115
        self._parts: defaultdict[int, list[tuple[int, int]]] = defaultdict(list)

    def add(self, chunk: int, hits: np.ndarray) -> None:
        if len(hits):
            self._parts[chunk].append((self._file.seek(0, os.SEEK_END), hits.nbytes))
            self._file.write(hits.tobytes())

    def batches(self) -> Iterator[np.ndarray]:
        """In genome order."""
        held = bytearray()
        with self._file:
            for count, chunk in enumerate(sorted(self._parts), 1):
                for offset, size in self._parts[chunk]:
                    self._file.seek(offset)
                    held += self._file.read(size)
                if len(held) >= _BATCH * self.dtype.itemsize or count == len(self._parts):
                    hits, held = np.frombuffer(held, self.dtype), bytearray()
                    yield hits.take(np.argsort(hits["start"] << 21 | hits["model"] << 1 | hits["reverse"]))


class Best:
    """The best hits of each model."""

    def __init__(self, dtype: np.dtype, count: int) -> None:
        self.dtype, self._count = dtype, count
        self._parts = [np.zeros(0, dtype)]
        self._pending = 0

    def add(self, chunk: int, hits: np.ndarray) -> None:
        self._parts.append(hits)
        self._pending += len(hits)
        if self._pending > max(_BATCH, len(self._parts[0])):
            self._merged()

    def restart_unfilled(self, models: list[int]) -> list[int]:
        """Forget the hits of those `models` that have too few, and name them."""
        hits = self._merged()
        found = np.bincount(hits["model"], minlength=max(models, default=0) + 1)
        unfilled = [model for model in models if found[model] < self._count]
        self._parts = [hits[~np.isin(hits["model"], unfilled)]]
        return unfilled

    def _merged(self) -> np.ndarray:
        hits = np.concatenate(self._parts)
        hits = hits[np.lexsort((hits["reverse"], hits["start"], -hits["score"], hits["model"]))]
        rank = np.arange(len(hits)) - hits["model"].searchsorted(hits["model"])
        self._parts, self._pending = [hits[rank < self._count]], 0
        return self._parts[0]

    def batches(self) -> Iterator[np.ndarray]:
        """Model by model, best first."""
        hits = self._merged()
        return (hits[first : first + _BATCH] for first in range(0, len(hits), _BATCH))
