"""Probes for the energy grid: amino acids, functional groups, and molecules from a user's PDB files."""

from collections.abc import Mapping
from functools import lru_cache
from itertools import combinations
from pathlib import Path

import numpy as np
import openmm
from openmm import app, unit
from scipy.spatial.transform import Rotation
from scipy.special import softmax

from sitesmith.errors import InputError, listing
from sitesmith.io.files import PathLike, open_text, plain_stem
from sitesmith.physics.amino import (
    AMINO_ACIDS,
    RIGID,
    capped,
    chi1_scan,
    middle_atoms,
    side_chain_torsions,
    with_torsions,
)
from sitesmith.physics.forcefield import ForceField, force_of
from sitesmith.physics.groups import GROUPS, cut_group
from sitesmith.physics.interaction import COULOMB, KT, Probe, atom_parameters
from sitesmith.physics.molecule import Molecule, in_angstroms, is_heavy, new_context, relaxed
from sitesmith.physics.rotamers import Rotamers

_TIE = 0.5  # kcal/mol/Å²: bonds and angles settle, and the side chain does not fold onto the backbone


def find_probe(source: PathLike, force_field: ForceField, library: Mapping[str, Rotamers] | None = None) -> Probe:
    """`source` is an amino acid's three letters, a functional group's name, or a PDB file."""
    name = str(source)
    if name.upper() in AMINO_ACIDS:
        return _amino_acid(name.upper(), force_field, library)
    if name.lower() in GROUPS:
        return _functional_group(name.lower(), force_field)
    if not Path(source).is_file():
        raise InputError(
            f"There is no probe {name!r}. Give a PDB file, an amino acid such as ARG, or one of {listing(GROUPS)}."
        )
    return _from_file(source, force_field)


def _amino_acid(name: str, force_field: ForceField, library: Mapping[str, Rotamers] | None) -> Probe:
    molecule, parameters, system = _residue(name, force_field)
    if library is None or name in RIGID:
        conformers = chi1_scan(molecule, name)
        weights = _boltzmann_weights(molecule, system, conformers)
    elif name in library:
        torsions = side_chain_torsions(molecule, name)
        conformers = np.array([with_torsions(molecule, torsions, angles) for angles in library[name].angles])
        weights = library[name].probabilities
    else:
        raise InputError(f"The rotamer library lacks {name}. Give a whole library, or choose residues with --probe.")
    atoms = middle_atoms(molecule)
    anchors = molecule.positions[[atoms["CA"], atoms["HA3" if name == "GLY" else "CB"], atoms["N"]]]
    return Probe(name, _aligned(conformers, anchors), parameters, weights)


def _functional_group(name: str, force_field: ForceField) -> Probe:
    molecule, parameters, _ = _residue(GROUPS[name].residue, force_field)
    positions, parameters = cut_group(GROUPS[name], molecule, parameters)
    return Probe(name, _aligned(positions[None], positions[:3]), parameters, np.ones(1))


def _from_file(path: PathLike, force_field: ForceField) -> Probe:
    """Each model is a conformer. The atom CA, or else the heavy atom nearest the middle, sits on the grid point."""
    with open_text(path) as stream:
        try:
            pdb = app.PDBFile(stream)
            models = np.array([in_angstroms(pdb.getPositions(frame=model)) for model in range(pdb.getNumFrames())])
        except (ValueError, IndexError, AttributeError, AssertionError) as error:
            raise InputError(f"{path} is not a PDB file whose models all hold the same atoms.") from error
    molecule, system = force_field.parametrise(Molecule(pdb.topology, models[0]), f"the probe {path}")
    in_file = {tuple(position): index for index, position in enumerate(models[0])}
    conformers = models[:, [in_file[tuple(position)] for position in molecule.positions]]
    parameters = atom_parameters(system)
    _screen_charges(system)

    off_centre = np.linalg.norm(molecule.positions - molecule.positions.mean(axis=0), axis=1)
    not_alpha = [atom.name != "CA" for atom in molecule.topology.atoms()]
    centre = np.lexsort((off_centre, ~is_heavy(molecule.topology), not_alpha))[0]
    weights = _boltzmann_weights(molecule, system, conformers)
    return Probe(plain_stem(path), conformers - conformers[:, [centre]], parameters, weights)


@lru_cache(maxsize=64)
def _residue(name: str, force_field: ForceField) -> tuple[Molecule, np.ndarray, openmm.System]:
    molecule, system = force_field.parametrise(capped(name), f"the probe {name}")
    parameters = atom_parameters(system)
    _screen_charges(system)
    return relaxed(molecule, system, _TIE * is_heavy(molecule.topology)), parameters, system


def _screen_charges(system: openmm.System) -> None:
    """Give a molecule's own charges the dielectric that lies between it and the DNA."""
    nonbonded = force_of(system, openmm.NonbondedForce)
    charges = atom_parameters(system)[:, 0]
    products = {(i, j): charges[i] * charges[j] for i, j in combinations(range(len(charges)), 2)}
    for index in range(len(charges)):
        nonbonded.setParticleParameters(index, 0, *nonbonded.getParticleParameters(index)[1:])
    for index in range(nonbonded.getNumExceptions()):
        i, j, product, sigma, epsilon = nonbonded.getExceptionParameters(index)
        products[min(i, j), max(i, j)] = product / unit.elementary_charge**2
        nonbonded.setExceptionParameters(index, i, j, 0, sigma, epsilon)
    screened = openmm.CustomBondForce(f"{COULOMB * openmm.KJPerKcal} * product / (10 * r)^2")
    screened.addPerBondParameter("product")
    for (i, j), product in products.items():
        screened.addBond(i, j, [product])
    system.addForce(screened)


def _boltzmann_weights(molecule: Molecule, system: openmm.System, conformers: np.ndarray) -> np.ndarray:
    context, energies = new_context(molecule, system, platform="Reference"), []
    for positions in conformers:
        context.setPositions(positions * unit.angstrom)
        energies.append(context.getState(getEnergy=True).getPotentialEnergy() / unit.kilocalorie_per_mole)
    return softmax(-np.array(energies) / KT)


def _aligned(conformers: np.ndarray, anchors: np.ndarray) -> np.ndarray:
    """The first anchor at the origin and the second along y, which the 81 orientations sweep over the whole sphere."""
    turn, _ = Rotation.align_vectors([[0, 1, 0], [1, 0, 0]], anchors[1:] - anchors[0], weights=[np.inf, 1])
    return (conformers - anchors[0]) @ turn.as_matrix().T
