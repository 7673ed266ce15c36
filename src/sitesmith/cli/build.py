"""`sitesmith tables build`."""

from pathlib import Path
from typing import Annotated

from typer import Option

import sitesmith
from sitesmith.cli.options import Quiet, Ray, Seed, Threads
from sitesmith.physics.recipe import (
    COMPONENTS,
    DEFAULT_SOLVENTS,
    DNA_FORCE_FIELD,
    LENGTH,
    PROTEIN_FORCE_FIELD,
    REPLICAS,
    SETTLE,
    SOLVENTS,
    TABLES,
)

Names = list[str] | None
_TIMES = ", ".join(f"{name} {time:g}" for name, time in SOLVENTS.items())


def build(
    output: Annotated[Path, Option("--output", "-o", help="Folder for the tables.")],
    only: Annotated[Names, Option(metavar="TABLE", help=f"One of {', '.join(TABLES)}, probes. Repeatable.")] = None,
    work: Annotated[Path | None, Option(help="Folder for finished tasks and free energies.  [default: -o]")] = None,
    force_field: Annotated[
        Names,
        Option(
            metavar="FILE",
            help=f"OpenMM XML file (repeatable), or GROMACS folder like charmm27.ff.  [default: {DNA_FORCE_FIELD}]",
        ),
    ] = None,
    solvent: Annotated[
        Names,
        Option(
            metavar="|".join(SOLVENTS),
            help=f"Solvent model; several are averaged.  [default: {' and '.join(DEFAULT_SOLVENTS)}]",
        ),
    ] = None,
    length: Annotated[int, Option(help="Base pairs in each duplex.")] = LENGTH,
    picoseconds: Annotated[float | None, Option(help=f"Length of each simulation.  [default: {_TIMES}]")] = None,
    settle: Annotated[float, Option(help="Picoseconds left out at the start of each.")] = SETTLE,
    replicas: Annotated[int, Option(help="Sets of duplexes, each holding every tetramer.")] = REPLICAS,
    pooling: Annotated[bool, Option(help="Let similar k-mers share evidence, which lessens noise.")] = True,
    platform: Annotated[str, Option(help="OpenMM platform of the dynamics, such as CUDA or OpenCL.")] = "CPU",
    probe: Annotated[
        Names, Option(metavar="PDB|NAME", help="A molecule, amino acid or group for the table `probes`. Repeatable.")
    ] = None,
    probe_force_field: Annotated[
        Names, Option(metavar="FILE", help=f"As --force-field, for probes.  [default: {PROTEIN_FORCE_FIELD}]")
    ] = None,
    rotamers: Annotated[Path | None, Option(help="A Dunbrack rotamer library, in place of the χ1 scan.")] = None,
    components: Annotated[int, Option(help="Principal components for each strand.")] = COMPONENTS,
    reduce_only: Annotated[bool, Option("--reduce-only", help="Only reduce the stored free energies again.")] = False,
    seed: Seed = 0,
    threads: Threads = None,
    ray: Ray = None,
    quiet: Quiet = False,
) -> None:
    """Compute tables of DNA geometry and probe energies from physics. Needs the `physics` extra.

    The defaults are those of the shipped tables, and take about 40 minutes of processor time. Running the same command
    again resumes it.

    Example: sitesmith tables build --force-field amber19/DNA.OL21.xml -o ol21
    """
    sitesmith.build_tables(
        output,
        only=only,
        work=work,
        force_field=force_field,
        solvent=solvent,
        length=length,
        picoseconds=picoseconds,
        settle=settle,
        replicas=replicas,
        pooling=pooling,
        platform=platform,
        probe=probe,
        probe_force_field=probe_force_field,
        rotamers=rotamers,
        components=components,
        reduce_only=reduce_only,
        seed=seed,
        threads=threads,
        ray=ray,
    )
