"""`priority`: the log-odds that a hit is a real site, from its p-value and from where it lies.

Beyond distance to a gene, the evidence is what the factor's own name and sites say: regulators often bind before their
own gene, and genes of one pathway share the first three letters of their names. Nothing is known of other factors.
"""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import numpy as np

from sitesmith.scanning.genes import NO_GENE, GeneMap, Surroundings

# Places: upstream of a gene by up to each of these distances, or more; then between gene ends; inside a gene but near
# a start; and deep in a gene.
_DISTANCES = (25, 50, 100, 150, 250, 400)
_BETWEEN_ENDS, _NEAR_START, _DEEP = range(len(_DISTANCES) + 1, len(_DISTANCES) + 4)
PLACES = _DEEP + 1
_NEARBY = 5000
_GENERAL_SITES = 20  # the general prior on places counts for this many of the factor's own sites

# Fitted across bacterial factors by benchmarks/fit_priority.py.
PLACE_SHARES = np.array([0.047, 0.111, 0.309, 0.21, 0.136, 0.046, 0.02, 0.005, 0.086, 0.03])
WEIGHTS = {
    "surprise": 0.64,
    "place": 0.92,
    "known_promoter": 2.3,
    "near_known": 0.52,
    "own_gene": 5.09,
    "near_own_gene": 1.35,
    "own_family": 2.39,
    "known_family": 2.26,
}


def places(around: Surroundings) -> np.ndarray:
    targeted = (around.genes != NO_GENE).any(axis=1)
    distance = np.where(around.genes != NO_GENE, np.abs(around.distances), np.inf).min(axis=1)
    outside = np.where(targeted, np.searchsorted(_DISTANCES, distance), _BETWEEN_ENDS)
    return np.where(around.within == NO_GENE, outside, np.where(targeted, _NEAR_START, _DEEP))


def learn_context(centres: np.ndarray, genes: GeneMap) -> dict[str, Any]:
    """What a model keeps of where its sites lie. Genes go by name, so it serves other assemblies and strains."""
    around = genes.around(centres)
    targets = {genes.genes[gene].name for gene in around.genes.ravel() if gene != NO_GENE} - {""}
    return {"places": np.bincount(places(around), minlength=PLACES).tolist(), "genes": sorted(targets)}


def _family(name: str) -> str | None:
    """`ara` for araC. Names that begin with y, insertion elements and locus tags say nothing of function."""
    return name[:3].lower() if re.fullmatch("(?![yY]|ins)[A-Za-z][a-z]{2}([A-Z].?)?", name) else None


class Evidence:
    """The terms of `priority` on one annotation."""

    def __init__(self, genes: GeneMap) -> None:
        self._map = genes
        self._names = np.array([gene.name.lower() for gene in genes.genes])
        self._families = np.array([_family(gene.name) or "" for gene in genes.genes])
        runs = np.array([(run[0], run[-1]) for run in map(genes.run_from, range(len(genes.genes)))])
        self._run_first, self._run_last = runs.min(axis=1), runs.max(axis=1)
        everywhere = genes.around(np.linspace(genes.starts[0], genes.ends.max(), 50_000).astype(int))
        counts = np.bincount(places(everywhere), minlength=PLACES) + 1
        self._areas = counts / counts.sum()

    @staticmethod
    @lru_cache(maxsize=1)
    def of(genes: GeneMap) -> "Evidence":
        return Evidence(genes)

    def terms(
        self, name: str, context: dict[str, Any], positions: np.ndarray, around: Surroundings, pvalues: np.ndarray
    ) -> dict[str, np.ndarray]:
        def targets(chosen: np.ndarray) -> np.ndarray:
            return np.append(chosen, False)[around.genes].any(axis=1)

        counts = np.array(context.get("places", np.zeros(PLACES))) + _GENERAL_SITES * PLACE_SHARES
        known = np.isin(self._names, [gene.lower() for gene in context.get("genes", [])])
        own = np.isin(self._names, _own_genes(name))
        followers = np.zeros(len(known), bool)
        for gene in np.flatnonzero(known).tolist():
            followers[self._map.run_from(gene)] = True
        known_promoter = targets(known)
        own_gene = targets(self._leading_to(own)) & ~known_promoter
        other = ~known_promoter & ~own_gene
        return {
            "surprise": -np.log(pvalues),
            "place": np.log(counts / counts.sum() / self._areas)[places(around)],
            "known_promoter": known_promoter,
            "near_known": self._map.near(known, positions, _NEARBY) & other,
            "own_gene": own_gene,
            "near_own_gene": self._map.near(own, positions, _NEARBY) & other,
            "own_family": targets(self._leading_to(self._among([_family(name.split("_")[0])]))) & other,
            "known_family": targets(self._leading_to(self._among(self._families[followers]))) & other,
        }

    def priority(self, *arguments: Any) -> np.ndarray:
        return np.sum([WEIGHTS[term] * values for term, values in self.terms(*arguments).items()], axis=0)

    def _among(self, families: Iterable[str | None]) -> np.ndarray:
        return np.isin(self._families, [family for family in families if family])

    def _leading_to(self, chosen: np.ndarray) -> np.ndarray:
        """Whether the run that begins at each gene holds a chosen one."""
        so_far = np.append(0, chosen.cumsum())
        return so_far[self._run_last + 1] > so_far[self._run_first]


def _own_genes(factor: str) -> list[str]:
    """`hns` for H-NS, `lexa` for LexA_sites, and `flhd` and `flhc` for FlhDC."""
    word = re.split("[_. ]", factor)[0].replace("-", "")
    subunits = [word[:3] + letter for letter in word[3:]] if word[3:].isupper() else []
    return [name.lower() for name in (word, *subunits) if name]
