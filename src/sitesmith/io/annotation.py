"""Genes, from GFF3, GenBank, BED or RegulonDB's gene table."""

import logging
import re
from collections.abc import Iterator
from itertools import takewhile
from typing import Any, NamedTuple
from urllib.parse import unquote

from sitesmith.errors import InputError
from sitesmith.io.delimited import Row, is_integer, rows_from, split_rows
from sitesmith.io.files import PathLike, open_text, read_lines
from sitesmith.io.genome import Genome
from sitesmith.io.sequences import parse_genbank
from sitesmith.io.sites import is_stranded, read_sites, read_strand

log = logging.getLogger(__name__)

_GENE_TYPES = {"gene", "pseudogene", "ncrna_gene"}
_PRODUCT_TYPES = {"cds", "trna", "rrna", "tmrna", "ncrna", "mrna"}
_ATTRIBUTE = re.compile(r'([^\s=;]+)(?:=([^;]*)| "([^"]*)")')  # GFF3's key=value, and GTF's key "value"


class Gene(NamedTuple):
    chrom: str | None
    start: int
    end: int
    reverse: bool
    name: str
    locus_tag: str = ""
    product: str = ""
    stranded: bool = True


def read_genes(path: PathLike, genome: Genome, aliases: Any = None) -> list[Gene]:
    """The genes of `genome` in order along each record, under the genome's own sequence names."""
    genes = _parse(path)
    if not genes:
        raise InputError(
            f"No genes in {path}. Give GFF3 or GTF with gene or CDS rows, GenBank, BED or RegulonDB's gene table."
        )
    records = genome.match_names({gene.chrom: None for gene in genes}, path, aliases)
    placed = [gene._replace(chrom=genome.names[records[gene.chrom]]) for gene in genes if gene.chrom in records]
    if len(placed) < len(genes):
        log.info(f"{path}: {len(genes) - len(placed):,} genes are on sequences that --chrom-alias leaves out.")
    if unstranded := sum(not gene.stranded for gene in placed):
        log.warning(f"{path}: {unstranded:,} genes have no strand, so no hit can be said to lie before them.")
    for gene in placed:
        if gene.start >= genome.lengths[genome.index[str(gene.chrom)]]:
            raise InputError(
                f"{path}: {gene.name} starts at {gene.start + 1:,}, past the end of {gene.chrom} in {genome.source}. "
                "Use the annotation of the same assembly."
            )
    return sorted(placed, key=lambda gene: (genome.index[str(gene.chrom)], gene.start, gene.end))


def _parse(path: PathLike) -> list[Gene]:
    with open_text(path) as stream:
        text = stream.read()
    lines = read_lines(path, text.split("\n"))
    if any(line.startswith("LOCUS ") for _, line in lines[:20]):
        return _merge(list(_genbank_features(path, text)))
    table = list(takewhile(lambda item: not item[1].startswith(("##FASTA", ">")), lines))
    rows = [row for row in split_rows(path, table) if not row.is_comment]
    for index, row in enumerate(rows):
        if is_integer(row.text(3)) and is_integer(row.text(4)) and not is_integer(row.text(1)):
            if row.text(0).upper().startswith("ECK"):
                return [_regulondb_gene(row) for row in rows[index:] if row.text(3)]
            return _merge([_gff_feature(row) for row in rows_from(rows, index)])
    sites = read_sites(path) if rows else []
    return [
        Gene(s.chrom, s.start, s.end, s.reverse, s.name, stranded=s.stranded)
        for s in sites
        if s.start is not None and s.end
    ]


def _regulondb_gene(row: Row) -> Gene:
    return Gene(None, row.integer(3) - 1, row.integer(4), read_strand(row, 5), row.text(1), row.text(2), row.text(6))


class _Feature(NamedTuple):
    kind: str
    gene: Gene
    key: str  # shared by a gene and what it makes


def _feature(kind: str, span: tuple[str, int, int, bool], tags: dict[str, str], stranded: bool) -> _Feature:
    def first(*keys: str) -> str:
        return next((tags[key] for key in keys if tags.get(key)), "")

    name = first("gene", "gene_name", "name", "locus_tag", "gene_id", "id")
    gene = Gene(*span, name, first("locus_tag", "gene_id"), first("product", "description"), stranded)
    return _Feature(kind.lower(), gene, first("locus_tag", "gene_id", "parent", "id", "gene"))


def gff_tags(row: Row) -> dict[str, str]:
    return {key.lower(): unquote(plain or quoted) for key, plain, quoted in _ATTRIBUTE.findall(";".join(row.cells[8:]))}


def _gff_feature(row: Row) -> _Feature:
    tags = gff_tags(row)
    return _feature(
        row.text(2), (row.text(0), row.integer(3) - 1, row.integer(4), read_strand(row, 6)), tags, is_stranded(row, 6)
    )


def _genbank_features(path: PathLike, text: str) -> Iterator[_Feature]:
    for record in parse_genbank(path, text):
        for feature in record.features:
            if (place := feature.location) is not None:
                start, end = int(place.start), int(place.end)
                if start == 0 and end == len(record) and len(place.parts) == 2:  # across the origin
                    before, after = sorted(place.parts, key=lambda part: -part.start)
                    start, end = int(before.start), len(record) + int(after.end)
                tags = {key.lower(): values[0] for key, values in feature.qualifiers.items()}
                yield _feature(feature.type, (record.id, start, end, place.strand == -1), tags, True)


def _merge(features: list[_Feature]) -> list[Gene]:
    """Genes with their products. Some annotators write only the products, which then stand for the genes."""
    products = [feature for feature in features if feature.kind in _PRODUCT_TYPES]
    made = {feature.key: feature.gene.product for feature in products if feature.key and feature.gene.product}
    genes = [feature for feature in features if feature.kind in _GENE_TYPES]
    reach: dict[str | None, int] = {}
    for feature in sorted([*genes, *products], key=lambda f: (f.gene.start, -f.gene.end)):
        if feature.gene.end > reach.get(feature.gene.chrom, 0):
            reach[feature.gene.chrom] = feature.gene.end
            if feature.kind in _PRODUCT_TYPES:  # no gene covers it
                genes.append(feature)
    return [feature.gene._replace(product=feature.gene.product or made.get(feature.key, "")) for feature in genes]
