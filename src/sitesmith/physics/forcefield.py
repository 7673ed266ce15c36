"""Force fields, from OpenMM's XML files or from GROMACS' topology files."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import openmm
from openmm import app, unit

from sitesmith.errors import InputError
from sitesmith.io.files import PathLike
from sitesmith.physics.gromacs import gromacs_folder, gromacs_system
from sitesmith.physics.molecule import Molecule

Force = TypeVar("Force")


@dataclass(frozen=True)
class ForceField:
    """Names of OpenMM's own XML files, paths of others, or one GROMACS force field."""

    files: tuple[str, ...]
    identity: tuple[str, ...]  # changes with the content of a user's files, and not with their place

    @classmethod
    def find(cls, sources: Sequence[PathLike]) -> "ForceField":
        folders = [folder for source in sources if (folder := gromacs_folder(source))]
        if folders and len(sources) > 1:
            raise InputError(f"The GROMACS force field {folders[0].name} cannot be combined with another file.")
        paths = folders or [Path(source) for source in sources]
        files = tuple(str(path.resolve() if path.exists() else path) for path in paths)
        found = cls(files, tuple(_identity(path) for path in paths))
        if not folders:
            found.xml()
        return found

    @property
    def is_gromacs(self) -> bool:
        return Path(self.files[0]).is_dir()

    def xml(self) -> app.ForceField:
        return _load_xml(self)

    def parametrise(self, molecule: Molecule, what: str, **options: Any) -> tuple[Molecule, openmm.System]:
        """The molecule, whose atoms may come back in another order, and its system. `options` are createSystem's."""
        try:
            if self.is_gromacs:
                return gromacs_system(Path(self.files[0]), molecule, **options)
            system = self.xml().createSystem(molecule.topology, **options)
            if any(isinstance(force, openmm.CustomGBForce | openmm.GBSAOBCForce) for force in system.getForces()):
                raise InputError(
                    "The force field brings an implicit solvent of its own. Leave that out, and use --solvent."
                )
            return molecule, system
        except InputError:
            raise
        except Exception as error:  # OpenMM raises plain Exception for some gaps in a force field
            raise InputError(
                f"{' + '.join(Path(file).name for file in self.files)} has no parameters for {what}: "
                f"{_first_sentence(error)}. Give a force field that covers it (for probes, --probe-force-field)."
            ) from error


def force_of(system: openmm.System, kind: type[Force]) -> Force:
    for force in system.getForces():
        if isinstance(force, kind):
            return force
    raise InputError(f"The force field has no {kind.__name__}. Choose one with fixed charges, such as Amber's.")


def nonbonded_parameters(system: openmm.System) -> np.ndarray:
    """Each atom's charge, σ and ε, in OpenMM's units."""
    force = force_of(system, openmm.NonbondedForce)
    atoms = map(force.getParticleParameters, range(force.getNumParticles()))
    return np.array([[value.value_in_unit_system(unit.md_unit_system) for value in atom] for atom in atoms])


@lru_cache(maxsize=8)
def _load_xml(force_field: ForceField) -> app.ForceField:
    try:
        return app.ForceField(*force_field.files)
    except Exception as error:
        raise InputError(
            f"Cannot load the force field {' + '.join(force_field.files)}: {_first_sentence(error)}. "
            "Give an XML file, one of OpenMM's such as amber14/DNA.bsc1.xml, or the path of a GROMACS .ff folder."
        ) from error


def _identity(path: Path) -> str:
    if not path.exists():
        return path.as_posix()
    files = sorted(file for file in path.iterdir() if file.is_file()) if path.is_dir() else [path]
    for file in files:  # the list grows as it is read
        included = (
            file.parent / name for name in re.findall(r'<Include\s+file="([^"]+)"', file.read_text(errors="replace"))
        )
        files += [other for other in map(Path.resolve, included) if other.is_file() and other not in files]
    return f"{path.name}@{hashlib.sha256(b''.join(file.read_bytes() for file in files)).hexdigest()[:12]}"


def _first_sentence(error: Exception) -> str:
    return " ".join(str(error).split()).split(". ")[0].rstrip(".")
