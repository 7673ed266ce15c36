"""PWM scans of 20 Mb at p = 1e-5, both strands, beside lightmotif and MOODS.

All three get the same matrices. The peers are handed their thresholds and only count hits; sitesmith's time includes
finding the thresholds, p-values, q-values and a DataFrame of hits with their sequences.
"""

import lightmotif
import MOODS.scan
import numpy as np
from common import row, timed

import sitesmith
from sitesmith.alphabet import decode
from sitesmith.models.additive import STEPS_A_BIT, Pwm
from sitesmith.scanning.exact_null import ExactNull

PVALUE = 1e-5
UNIFORM = np.full(4, 0.25)


def random_motif(index, rng):
    """Widths of 9 to 22 and about one bit a column, as in JASPAR."""
    counts = 100 * rng.dirichlet(np.full(4, 0.25), rng.integers(9, 23))
    return sitesmith.Model(f"m{index}", "motif", "pwm", Pwm.from_counts(counts, UNIFORM, 0.1))


def both_strands(models):
    for model in models:
        threshold = ExactNull(model.form, UNIFORM).threshold(PVALUE) - 0.5 / STEPS_A_BIT
        yield model.form.weights, threshold
        yield model.form.weights[::-1, ::-1], threshold


def with_lightmotif(matrices, striped):
    return sum(sum(1 for _ in lightmotif.scan(matrix, striped, threshold=threshold)) for matrix, threshold in matrices)


def with_moods(strands, text):
    scanner = MOODS.scan.Scanner(7)
    scanner.set_motifs([weights.T.tolist() for weights, _ in strands], UNIFORM.tolist(), [t for _, t in strands])
    return sum(map(len, scanner.scan(text)))


def ours(models, genome, threads=1, **options):
    return sitesmith.scan(models, genome, pvalue=PVALUE, background="uniform", threads=threads, **options)


def compare(models, text, repeats):
    strands = list(both_strands(models))
    matrices = [(lightmotif.ScoringMatrix(dict(zip("ACGT", w.T.tolist(), strict=True))), t) for w, t in strands]
    genome, striped = sitesmith.Genome({"chr": text}), lightmotif.stripe(text)
    hits = len(ours(models, genome, format="fimo"))  # a row for each strand, as the peers count
    moods, moods_hits = timed(lambda: with_moods(strands, text), repeats)
    for start, prepare, stripe in [
        ("prepared", lambda: genome, lambda: striped),
        ("a string", lambda: {"chr": text}, lambda: lightmotif.stripe(text)),
    ]:
        mine, _ = timed(lambda prepare=prepare: ours(models, prepare()), 3 * repeats)
        light, light_hits = timed(lambda stripe=stripe: with_lightmotif(matrices, stripe()), repeats)
        row(len(models), start, mine, light, moods, min(light, moods) / mine, f"{hits} / {light_hits} / {moods_hits}")


def main():
    rng = np.random.default_rng(0)
    text = decode(rng.integers(4, size=20_000_000, dtype=np.uint8))
    models = [random_motif(index, rng) for index in range(200)]
    row("Motifs", "Sequence", "sitesmith s", "lightmotif s", "MOODS s", "Speed-up", "Hits")
    compare(models, text, repeats=1)
    for width in (10, 15, 20):
        print(f"One motif of width {width}:")
        compare([next(model for model in models if model.width == width)], text, repeats=5)
    genome = sitesmith.Genome({"chr": text})
    one, two = (timed(lambda threads=threads: ours(models, genome, threads), 7)[0] for threads in (1, 2))
    row("200 motifs, one thread s", one, "two threads s", two, "speed-up", one / two)


if __name__ == "__main__":
    main()
