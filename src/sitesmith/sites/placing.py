"""Sites as given become factors: checked against the genome, located in it if need be, and counted once."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from sitesmith.alphabet import N, encode, reverse_complement
from sitesmith.errors import InputError, counted, listing
from sitesmith.io.files import as_list
from sitesmith.io.genome import Genome
from sitesmith.io.sites import Site, read_sites
from sitesmith.sites.factor import MARGIN, Factor, Placed
from sitesmith.tables.kmers import centred_kmers, kmer_index

log = logging.getLogger(__name__)

MIN_SITES = 3
_MIN_LENGTH = 4
_SEED = 12


def read_factors(sources: Any, genome: Genome | None, tf: Any = None, aliases: Any = None) -> list[Factor]:
    """The factors named in `tf`, or else each that has enough sites."""
    asked = as_list(tf)
    groups = _choose(_group(read_sites(sources, asked)), asked)
    sites = [site for group in groups.values() for site in group]
    placed = _place(sites, genome, aliases)
    factors, too_few = [], []
    for name, group in groups.items():
        distinct = _distinct(_usable(name, [(site, placed[site]) for site in group if site in placed]))
        if len(distinct) >= MIN_SITES:
            factors.append(Factor.of(name, distinct))
        else:
            too_few.append(f"{name} ({len(distinct)})")
    if too_few and (asked or not factors):
        raise InputError(f"Training needs {MIN_SITES} distinct sites or more. Too few: {listing(too_few)}.")
    if too_few:
        log.info(f"Left out {len(too_few)} factors with fewer than {MIN_SITES} sites: {listing(too_few)}.")
    return factors


def read_controls(source: Any, genome: Genome | None, aliases: Any) -> list[np.ndarray]:
    """The codes of the user's own negatives."""
    sites = read_sites(source)
    placed = _place([site for site in sites if not site.letters], genome, aliases) if genome else {}
    if genome is None and (bare := next((site for site in sites if not site.letters), None)):
        raise InputError(f"{bare.origin}: this negative has coordinates but no sequence. Add --genome.")
    given = [encode(site.letters) for site in sites if site.letters]
    return [*given, *(site.context[MARGIN:-MARGIN] for site in placed.values())]


def _group(sites: Sequence[Site]) -> dict[str, list[Site]]:
    groups = defaultdict(list)
    for site in sites:
        groups[site.factor.casefold()].append(site)
    return {group[0].factor: group for group in groups.values()}


def _choose(groups: dict[str, list[Site]], asked: Sequence[str]) -> dict[str, list[Site]]:
    if not asked:
        return groups
    spelling = {name.casefold(): name for name in groups}
    if unknown := [name for name in asked if name.casefold() not in spelling]:
        only = next(iter(groups.values()))
        if len(groups) == len(asked) == 1 and only[0].unnamed:
            return {asked[0]: only}
        raise InputError(f"No sites of {listing(unknown)}. The input has {listing(sorted(groups), 20)}.")
    return {spelling[name.casefold()]: groups[spelling[name.casefold()]] for name in asked}


def _place(sites: Sequence[Site], genome: Genome | None, aliases: Any) -> dict[Site, Placed]:
    if genome is None:
        if bare := next((site for site in sites if not site.letters), None):
            raise InputError(f"{bare.origin}: this site has coordinates but no sequence. Add --genome.")
        log.info("Without --genome, sites have no flanks, and random DNA stands for the background.")
        return {site: _unplaced(site) for site in sites}
    by_coordinates = [site for site in sites if site.start is not None]
    by_letters = [site for site in sites if site.start is None]
    return place_coordinates(by_coordinates, genome, aliases) | _place_letters(by_letters, genome)


def _unplaced(site: Site) -> Placed:
    return Placed(np.pad(encode(site.letters), MARGIN, constant_values=N), -1, False)


def _fetch(genome: Genome, record: int, start: int, end: int, reverse: bool) -> Placed:
    context = genome.fetch(record, start - MARGIN, end + MARGIN)
    return Placed(
        reverse_complement(context) if reverse else context, int(genome.starts[record]) + start, reverse, record
    )


def place_coordinates(sites: Sequence[Site], genome: Genome, aliases: Any) -> dict[Site, Placed]:
    if not sites:
        return {}
    records = genome.match_names({site.chrom: None for site in sites}, sites[0].source, aliases)
    placed, wrong = {}, []
    for site in sites:
        if (record := records.get(site.chrom)) is None or site.start is None or site.end is None:
            continue
        length = int(genome.lengths[record])
        if site.start >= length or site.end > length + site.start * genome.circular[record]:
            raise InputError(
                f"{site.origin}: the site ends at {site.end:,}, past the end of {genome.names[record]} ({length:,} "
                "bases). Use the assembly that these coordinates come from."
            )
        here = _fetch(genome, record, site.start, site.end, site.reverse)
        if site.letters and not _agree(site.letters, here):
            here = _fetch(genome, record, site.start, site.end, not site.reverse)
            if not _agree(site.letters, here):
                wrong.append(site)
        summit = -1
        if site.summit is not None and site.start <= site.summit < site.end:
            summit = site.end - 1 - site.summit if here.reverse else site.summit - site.start
        placed[site] = here._replace(summit=summit, signal=site.signal or 0.0)
    if wrong:
        raise InputError(
            f"{wrong[0].origin}: {genome.source} does not have {wrong[0].letters[:40]} at these coordinates, and "
            f"{len(wrong):,} of {len(sites):,} sites disagree with it. Use the assembly that they come from."
        )
    if len(placed) < len(set(sites)):
        log.info(f"{len(set(sites)) - len(placed):,} sites are on sequences that --chrom-alias leaves out.")
    return placed


def _agree(letters: str, placed: Placed) -> bool:
    given, found = encode(letters), placed.context[MARGIN:-MARGIN]
    return len(given) == len(found) and bool(((given == found) | (given == N)).all())


def _place_letters(sites: Sequence[Site], genome: Genome) -> dict[Site, Placed]:
    words = {site: encode(site.letters) for site in sites}
    places = _find({word.tobytes() for word in words.values() if len(word) >= _MIN_LENGTH and word.max() < N}, genome)
    placed, lost = {}, defaultdict(list)
    for site, word in words.items():
        found = places.get(word.tobytes(), {})
        if len(found) == 1:
            [(position, reverse)] = found.items()
            record, start = genome.locate(np.array(position))
            placed[site] = _fetch(genome, int(record), int(start), int(start) + len(word), reverse)
        else:
            placed[site] = _unplaced(site)
            lost["more than once" if found else "nowhere"].append(_label(site))
    for how, labels in lost.items():
        log.warning(
            f"Found {how} in the genome, and so without flanks: {counted(len(labels), 'site')} ({listing(labels, 20)})."
        )
    return placed


def _find(words: set[bytes], genome: Genome) -> dict[bytes, dict[int, bool]]:
    """For each word its first two places on the tape, each with whether it lies on the reverse strand."""
    places: dict[bytes, dict[int, bool]] = {word: {} for word in words}
    seeds: dict[int, dict[int, list[tuple[bytes, bytes, bool]]]] = defaultdict(lambda: defaultdict(list))
    for word in words:
        k = max(size for size in (_MIN_LENGTH, 8, _SEED) if size <= len(word))
        codes = np.frombuffer(word, np.uint8)
        for reverse, strand in [(False, codes), (True, reverse_complement(codes))]:
            seeds[k][int(kmer_index(strand[:k]))].append((word, strand.tobytes(), reverse))
    for k, candidates in seeds.items():
        wanted = np.zeros(4**k + 1, bool)
        wanted[list(candidates)] = True
        for chunk in genome.chunks(1 << 20, max(map(len, words))):
            kmers, text = centred_kmers(chunk.codes, k)[(k - 1) // 2 :], chunk.codes.tobytes()
            starts = chunk.first + np.flatnonzero(wanted[kmers[chunk.first : chunk.last]])
            for start, seed in zip(starts.tolist(), kmers[starts].tolist(), strict=True):
                for word, strand_text, reverse in candidates[seed]:
                    if len(places[word]) < 2 and text.startswith(strand_text, start):
                        places[word].setdefault(chunk.offset + start, reverse)
                        wanted[seed] = any(len(places[other]) < 2 for other, *_ in candidates[seed])
    return places


def _label(site: Site) -> str:
    return site.name.split()[0] if site.name and site.name != site.factor else site.origin.rpartition(", ")[2]


def _usable(name: str, sites: list[tuple[Site, Placed]]) -> list[Placed]:
    known = [np.count_nonzero(placed.context[MARGIN:-MARGIN] < N) for _, placed in sites]
    if short := [_label(site) for (site, _), bases in zip(sites, known, strict=True) if bases < _MIN_LENGTH]:
        log.warning(
            f"{name}: dropped {counted(len(short), 'site')} of fewer than {_MIN_LENGTH} bases: {listing(short)}."
        )
    return [placed for (_, placed), bases in zip(sites, known, strict=True) if bases >= _MIN_LENGTH]


def _distinct(sites: list[Placed]) -> list[Placed]:
    """The first of the sites with the same coordinates. Those without coordinates may be different places alike."""
    first: dict[Any, Placed] = {}
    for index, site in enumerate(sites):
        first.setdefault((site.position, len(site.context), site.summit) if site.position >= 0 else index, site)
    return list(first.values())
