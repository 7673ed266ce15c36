"""The columns that `scan --annotation` adds."""

from collections.abc import Sequence
from functools import cache

import numpy as np
import pyarrow as pa

from sitesmith.models.model import Model
from sitesmith.scanning.genes import NO_GENE, GeneMap, Surroundings
from sitesmith.scanning.priority import Evidence

_TEXT_COLUMNS = ("gene", "locus_tag", "product", "operon")


class Annotator:
    """Between a divergent pair, each column lists both genes, the nearer first, joined by `;`."""

    def __init__(self, genes: GeneMap, models: Sequence[Model]) -> None:
        self._map, self._models, self._evidence = genes, models, Evidence(genes)
        self._texts = cache(self._describe)

    def columns(self, model: np.ndarray, centres: np.ndarray, pvalues: np.ndarray) -> dict[str, pa.Array]:
        around = self._map.around(centres)
        priority = np.empty(len(centres))
        order = np.argsort(model, kind="stable")
        for own in np.split(order, np.flatnonzero(np.diff(model[order])) + 1) if len(order) else []:
            source = self._models[model[own[0]]]
            part = Surroundings(*(column[own] for column in around))
            priority[own] = self._evidence.priority(
                source.name, source.summary.get("context", {}), centres[own], part, pvalues[own]
            )

        nearer_first = np.argsort(np.where(around.genes == NO_GENE, np.inf, np.abs(around.distances)), axis=1)
        genes, distances = (np.take_along_axis(column, nearer_first, axis=1) for column in around[:2])
        pairs, which = np.unique(genes, axis=0, return_inverse=True)
        texts = [self._texts(*pair) for pair in pairs.tolist()]
        columns = {
            name: pa.array([text[index] for text in texts], pa.string()).take(which.ravel())
            for index, name in enumerate(_TEXT_COLUMNS)
        }
        names = [self._map.genes[gene].name if gene != NO_GENE else "" for gene in around.within.tolist()]
        return columns | {
            "distance": pa.array(distances[:, 0], mask=genes[:, 0] == NO_GENE),
            "second_distance": pa.array(distances[:, 1], mask=genes[:, 1] == NO_GENE),
            "inside": pa.array(names, pa.string()),
            "priority": pa.array(priority),
        }

    def _describe(self, *pair: int) -> tuple[str, ...]:
        genes, all_genes = [gene for gene in pair if gene != NO_GENE], self._map.genes
        runs = [",".join(all_genes[follower].name for follower in self._map.run_from(gene)) for gene in genes]
        labels = ("name", "locus_tag", "product")
        fields = [[getattr(all_genes[gene], label).replace(";", ",") for gene in genes] for label in labels]
        return tuple(";".join(parts) for parts in (*fields, runs))
