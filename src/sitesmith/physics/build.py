"""Build the physical tables: dynamics, mean geometry, the energy grid and its reduction."""

import logging
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from sitesmith.errors import InputError, require_choice, require_range
from sitesmith.io.files import PathLike, as_list
from sitesmith.parallel import start_workers
from sitesmith.physics.recipe import COMPONENTS, DNA_FORCE_FIELD, LENGTH, REPLICAS, SETTLE, TABLES, recipes_for
from sitesmith.physics.reduction import load_energies, reduce_energies
from sitesmith.tables.store import list_tables, save_table
from sitesmith.tables.table import Table

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger(__name__)


def build_tables(
    output: PathLike,
    *,
    only: str | Sequence[str] | None = None,
    work: PathLike | None = None,
    force_field: PathLike | Sequence[PathLike] | None = None,
    solvent: str | Sequence[str] | None = None,
    length: int = LENGTH,
    picoseconds: float | None = None,
    settle: float = SETTLE,
    replicas: int = REPLICAS,
    pooling: bool = True,
    platform: str = "CPU",
    probe: PathLike | Sequence[PathLike] | None = None,
    probe_force_field: PathLike | Sequence[PathLike] | None = None,
    rotamers: PathLike | None = None,
    components: int = COMPONENTS,
    reduce_only: bool = False,
    seed: int = 0,
    threads: int | None = None,
    ray: str | None = None,
) -> "pd.DataFrame":
    """Write `<name>.parquet` in `output` for each table, and list them. The options are those of `tables build`.

    Finished tasks are kept in `work` (default: `output`), so that the same call again resumes.
    """
    output, work = Path(output), Path(work or output)
    names = list(dict.fromkeys(as_list(only))) or [*TABLES, *(["probes"] if probe else [])]
    for name in names:
        require_choice("--only", name, [*TABLES, "probes"])
    if file := next((folder for folder in (output, work) if folder.is_file()), None):
        raise InputError(f"{file} is a file. -o and --work name folders.")
    require_range("--components", components, 1, 63)
    require_range("--replicas", replicas, 1)
    require_range("--seed", seed, 0)
    recipes = recipes_for(as_list(solvent), length, picoseconds, settle)

    def saved(table: Table) -> Table:
        save_table(table, output / f"{table.name}.parquet")
        log.info(f"Wrote {output / table.name}.parquet: k = {table.k}, {len(table.columns)} features.")
        return table

    if reduce_only:
        if force_field or solvent or picoseconds or probe or probe_force_field or rotamers or not pooling:
            raise InputError(
                "--reduce-only uses the stored free energies as they are. Leave it out to change a recipe."
            )
        files = _stored_energies(output if (output / "energies").is_dir() else work, as_list(only))
        return list_tables([saved(reduce_energies(file.stem, *load_energies(file), components)) for file in files])
    if ("probes" in names) != bool(probe):
        raise InputError("The table `probes` needs --probe, and --probe needs `--only probes` or no --only.")
    if find_spec("openmm") is None:
        raise InputError("Building tables needs OpenMM. In sitesmith's folder, run: pip install '.[physics]'")
    from sitesmith.physics.stages import Build

    # Whatever can be refused is refused here, before hours of dynamics.
    build = Build(work, recipes, as_list(force_field) or [DNA_FORCE_FIELD], replicas, seed, platform, pooling)
    build.choose_probes(names, as_list(probe), as_list(probe_force_field), rotamers)
    output.mkdir(parents=True, exist_ok=True)
    with start_workers(threads, ray) as workers:
        return list_tables([saved(table) for table in build.tables(workers, components, output) if table.name in names])


def _stored_energies(work: Path, names: list[str]) -> list[Path]:
    folder = work / "energies"
    files = [folder / f"{name}.parquet" for name in names] or sorted(folder.glob("[!.]*.parquet"))
    if not files or not all(file.is_file() for file in files):
        raise InputError(
            f"{folder} has no free energies{' for ' + ', '.join(names) if names else ''}. "
            "Give the --work folder of a build of amino, groups or probes."
        )
    return files
