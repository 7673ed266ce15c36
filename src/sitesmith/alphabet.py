"""Letters become integers once: A, C, G and T (or U) are 0 to 3 in either case, and any ambiguous letter is N."""

import numpy as np

LETTERS = "ACGTN"
N = 4
NOT_A_BASE = 255

CODES = np.full(256, NOT_A_BASE, np.uint8)
for _letters, _code in [("A", 0), ("C", 1), ("G", 2), ("TU", 3), ("NRYSWKMBDHVX-.", N)]:
    CODES[list((_letters + _letters.lower()).encode())] = _code
_TRANSLATION = CODES.tobytes()
_COMPLEMENT = np.array([3, 2, 1, 0, N], np.uint8)
ASCII = np.frombuffer(LETTERS.encode(), np.uint8)


def encode(text: str) -> np.ndarray:
    """Codes of the letters, without white space. A character that is no nucleotide becomes NOT_A_BASE."""
    return np.frombuffer(bytearray(text, "ascii", "replace").translate(_TRANSLATION, b" \t\r\n"), np.uint8)


def is_dna(text: str) -> bool:
    codes = encode(text)
    return bool(codes.size) and codes.max() <= N


def decode(codes: np.ndarray) -> str:
    return ASCII[codes].tobytes().decode()


def reverse_complement(codes: np.ndarray) -> np.ndarray:
    """The other strand, along the last axis."""
    return np.ascontiguousarray(_COMPLEMENT[codes[..., ::-1]])
