"""Small inputs, and plain computations that share no code with the product."""

import subprocess
import sys
from itertools import product
from types import SimpleNamespace

import numpy as np

import sitesmith
from sitesmith.models.additive import Linear, Pwm
from sitesmith.models.features import Features
from sitesmith.models.rbf import Rbf
from sitesmith.tables.table import Table

UNIFORM = np.full(4, 0.25)
SITE = "TTGACAGCTAGGCTCA"


def dna(rng, length, gc=0.5):
    return "".join(rng.choice(list("ACGT"), length, p=[(1 - gc) / 2, gc / 2, gc / 2, (1 - gc) / 2]))


def revcomp(text):
    return text[::-1].translate(str.maketrans("ACGTN", "TGCAN"))


def mutated(rng, text, rate=0.12):
    return "".join(rng.choice(list("ACGT")) if rng.random() < rate else letter for letter in text)


def meme(consensus="TTGACAGC", name="M", alphabet="ACGT"):
    rows = [" ".join("0.97" if base == letter else "0.01" for base in "ACGT") for letter in consensus]
    return f"MEME version 4\nALPHABET= {alphabet}\nMOTIF {name}\nletter-probability matrix:\n" + "\n".join(rows)


def plant(folder):
    rng = np.random.default_rng(1)
    text, starts = list(dna(rng, 120_000)), 3000 * np.arange(40) + 900
    strands = rng.choice(["+", "-"], 40)
    for start, strand in zip(starts, strands, strict=True):
        site = mutated(rng, SITE, 0.08)
        text[start : start + len(SITE)] = site if strand == "+" else revcomp(site)
    text = "".join(text)
    files = SimpleNamespace(genome=folder / "genome.fa", sites=folder / "sites.bed", genes=folder / "genes.gff3")
    files.genome.write_text(f">chr\n{text}\n")
    rows = [f"chr\t{s}\t{s + len(SITE)}\tTfx\t0\t{strand}\n" for s, strand in zip(starts, strands, strict=True)]
    files.sites.write_text("".join(rows[:24]))
    genes = [f"chr\t.\tgene\t{s + 101}\t{s + 1600}\t.\t+\t.\tName=g{i};locus_tag=t{i}\n" for i, s in enumerate(starts)]
    files.genes.write_text("##gff-version 3\n" + "".join(genes))
    return SimpleNamespace(**vars(files), text=text, starts=starts, strands=strands)


def random_pwm(rng, width, pseudocount=0.1, name="m"):
    counts = rng.multinomial(12, rng.dirichlet(np.full(4, 0.4), width)).astype(float)
    return sitesmith.Model(name, "motif", "pwm", Pwm.from_counts(counts, UNIFORM, pseudocount))


def random_features(rng, width, ks):
    tables = [Table(f"t{k}", ("a", "b"), rng.normal(1, 1, (4**k, 2))) for k in ks]
    features = Features.unscaled(tables, width)
    count = np.count_nonzero(features.factors)
    return features.times(rng.uniform(0.2, 0.5, count) * (rng.random(count) < 0.9))


def random_linear(rng, width=8, ks=(1, 4, 7), runs=3, margin=0):
    features = random_features(rng, width + 2 * margin, ks)
    weights = rng.normal(size=np.count_nonzero(features.factors)) + rng.normal(0, 0.3, (runs, 1))
    form = Linear(features, weights, 1 - weights @ features.factors[features.factors != 0], np.zeros(runs), margin)
    return sitesmith.Model("linear", "sites", "svm-pmm", form)


def random_rbf(rng, width=8, ks=(3, 4, 7), gammas=(0.01, 0.03, 0.01), vectors=200):
    features = random_features(rng, width, ks)
    support = rng.integers(4, size=(vectors, width + 2 * features.flank), dtype=np.uint8)
    raising = np.arange(vectors) < vectors // 3
    support[raising, features.flank : features.flank + width // 2] = 0  # so that the positive vectors are alike
    betas = rng.uniform(0, 1, (len(gammas), vectors)) * (rng.random((len(gammas), vectors)) < 0.8)
    betas[:, ~raising] *= -betas[:, raising].sum(axis=1, keepdims=True) / betas[:, ~raising].sum(axis=1, keepdims=True)
    form = Rbf(features, support, betas, np.array(gammas), rng.normal(0, 0.1, len(gammas)))
    return sitesmith.Model("rbf", "sites", "svmr-pmm-fs", form)


def plain_vector(features, text, start):
    """The feature vector of one window, from strings and dictionaries."""
    vector = []
    for position, factors in enumerate(features.factors):
        values = []
        for table in features.tables:
            first = start + position - (table.k - 1) // 2
            word = text[first : first + table.k] if first >= 0 else ""
            known = len(word) == table.k and "N" not in word
            values += list(table.values[int(word.translate(_DIGITS), 4)] if known else table.values.mean(axis=0))
        vector += [value * factor for value, factor in zip(values, factors, strict=True) if factor]
    return np.array(vector)


_DIGITS = str.maketrans("ACGT", "0123")


def plain_run_scores(form, text):
    """{start: each run's score} for the forward windows without N."""
    starts = [start for start in range(len(text) - form.width + 1) if "N" not in text[start : start + form.width]]
    if isinstance(form, Pwm):
        return {
            s: np.array([sum(w["ACGT".index(b)] for w, b in zip(form.weights, text[s:], strict=False))]) for s in starts
        }
    if isinstance(form, Linear):
        return {s: form.weights @ plain_vector(form.features, text, s - form.margin) + form.biases for s in starts}
    words = ["".join("ACGTN"[code] for code in codes) for codes in form.support]
    support = np.array([plain_vector(form.features, word, form.flank) for word in words])
    distances = {s: ((support - plain_vector(form.features, text, s)) ** 2).sum(axis=1) for s in starts}
    return {s: (form.betas * np.exp(-form.gammas[:, None] * d)).sum(axis=1) + form.biases for s, d in distances.items()}


def plain_windows(form, records):
    """{(chrom, start, strand): each run's score} over both strands."""
    found = {}
    for chrom, text in records.items():
        found |= {(chrom, start, "+"): runs for start, runs in plain_run_scores(form, text).items()}
        reverse = plain_run_scores(form, revcomp(text))
        found |= {(chrom, len(text) - form.width - start, "-"): runs for start, runs in reverse.items()}
    return found


def enumerate_words(weights, background):
    """The score and the probability of every word."""
    words = np.array(list(product(range(4), repeat=len(weights))))
    return weights[np.arange(len(weights)), words].sum(axis=1), background[words].prod(axis=1)


def by_place(hits, column="score"):
    return dict(zip(zip(hits.chrom, hits.start, hits.strand, strict=True), hits[column], strict=True))


def command(*arguments, **options):
    line = [sys.executable, "-m", "sitesmith", *map(str, arguments)]
    return subprocess.run(line, capture_output=True, text=True, check=False, **options)
