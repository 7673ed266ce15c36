"""Whole commands, start-up included, on every core: the best of three runs, or one if it is long."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from common import DATA, GENES, GENOME, SITES, require_data, row, timed

from sitesmith.alphabet import decode, encode


def write_peaks(folder, count=50_000, spacing=2000):
    """A 100 Mb genome with a mutated CTCF-like site near half of its summits."""
    rng, site = np.random.default_rng(0), encode("CCACCAGGGGGCGC")
    codes, summits = rng.integers(4, size=count * spacing, dtype=np.uint8), np.arange(count) * spacing + spacing // 2
    places = (summits[::2] + rng.integers(-30, 30, count // 2))[:, None] + np.arange(len(site))
    codes[places] = np.where(rng.random(places.shape) < 0.2, codes[places], site)
    (folder / "big.fa").write_text(f">chr\n{decode(codes)}\n")
    lines = [f"chr\t{at - 200}\t{at + 200}\tp{at}\t0\t.\t{rng.random():.4f}\t-1\t-1\t200\n" for at in summits]
    (folder / "peaks.narrowPeak").write_text("".join(lines))


def main():
    require_data()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_peaks(folder)
        train = ["train", "sites", SITES, "--genome", GENOME, "--annotation", GENES, "-o", "trained.model", "--tf"]
        commands = {
            "--help": ["--help"],
            "demo": ["demo"],
            "scan E. coli with one motif": ["scan", DATA.resolve() / "selex/formats/SRF.pfm", "--genome", GENOME],
            "scan E. coli with the default model": ["scan", "sitesmith-demo/LexA.model", "--genome", GENOME],
            "train the median factor (FadR, 12 sites)": [*train, "FadR"],
            "train the largest (CRP, 216 sites)": [*train, "CRP"],
            "train on 50,000 peaks": [
                "train",
                "sites",
                "peaks.narrowPeak",
                "--genome",
                "big.fa",
                "-o",
                "trained.model",
            ],
        }

        def run(arguments):
            (folder / "trained.model").unlink(missing_ok=True)
            (folder / "sitesmith-demo/LexA.model").unlink(missing_ok=True) if arguments == ["demo"] else None
            line = [
                sys.executable,
                "-m",
                "sitesmith",
                *(str(a.resolve()) if isinstance(a, Path) else a for a in arguments),
            ]
            subprocess.run(line, cwd=folder, check=True, capture_output=True)

        for name, arguments in commands.items():
            row(name, timed(lambda arguments=arguments: run(arguments), 1 if "peaks" in name else 3)[0])


if __name__ == "__main__":
    main()
