"""A duplex in each solvent model, as an OpenMM system."""

from itertools import combinations

import numpy as np
import openmm
from openmm import app, unit
from openmm.app.internal.customgbforces import GBSAOBC2Force

from sitesmith.errors import InputError
from sitesmith.physics.born import COULOMB, DEBYE_PER_NM, SALT_MOLAR, WATER_DIELECTRIC, BornSolvent, native_force
from sitesmith.physics.duplex import DuplexAtoms
from sitesmith.physics.forcefield import ForceField, force_of, nonbonded_parameters
from sitesmith.physics.molecule import Molecule, in_angstroms, repeatable

SLOW_FORCES = 1

_FOR_LONG_STEPS = {"constraints": app.HBonds, "hydrogenMass": 3 * unit.amu}
_CUTOFF = 1.0 * unit.nanometer


def solvated(duplex: Molecule, force_field: ForceField, solvent: str, platform: str) -> tuple[Molecule, openmm.System]:
    if solvent == "screened":
        return screened(duplex, force_field)
    if solvent == "water":
        return _in_water(duplex, force_field)
    duplex, system = force_field.parametrise(duplex, "DNA", **_FOR_LONG_STEPS)
    charges = nonbonded_parameters(system)[:, 0]
    for force in _obc(duplex, charges) if solvent == "obc" else [_gbn2(duplex, charges, platform)]:
        force.setForceGroup(SLOW_FORCES)
        system.addForce(force)
    return duplex, system


def screened(duplex: Molecule, force_field: ForceField, flexible: bool = False) -> tuple[Molecule, openmm.System]:
    """The cheapest solvent: a reaction field beyond 10 Å, and counter-ions that halve each phosphate's charge."""
    options = {} if flexible else _FOR_LONG_STEPS
    duplex, system = force_field.parametrise(
        duplex, "DNA", nonbondedMethod=app.CutoffNonPeriodic, nonbondedCutoff=_CUTOFF, **options
    )
    nonbonded = force_of(system, openmm.NonbondedForce)
    for atom in duplex.topology.atoms():
        if atom.name in ("OP1", "OP2"):
            charge, sigma, epsilon = nonbonded.getParticleParameters(atom.index)
            nonbonded.setParticleParameters(atom.index, charge + unit.elementary_charge / 4, sigma, epsilon)
    return duplex, system


def _gbn2(duplex: Molecule, charges: np.ndarray, platform: str) -> openmm.Force:
    native = native_force(duplex.topology, charges)
    return openmm.PythonForce(BornSolvent(native)) if platform == "CPU" else native


def _obc(duplex: Molecule, charges: np.ndarray) -> list[openmm.Force]:
    born = openmm.GBSAOBCForce()
    born.setSurfaceAreaEnergy(0)
    for charge, (radius, scale) in zip(charges, GBSAOBC2Force.getStandardParameters(duplex.topology), strict=True):
        born.addParticle(charge, radius, scale)
    # That force has no salt, and it is the phosphates that salt screens.
    salt = openmm.CustomBondForce(f"{COULOMB / WATER_DIELECTRIC} * (exp(-{DEBYE_PER_NM} * r) - 1) / r")
    for pair in combinations([atoms["P"] for atoms in DuplexAtoms(duplex.topology).indices if "P" in atoms], 2):
        salt.addBond(*pair)
    return [born, salt]


def _in_water(duplex: Molecule, force_field: ForceField) -> tuple[Molecule, openmm.System]:
    remedy = (
        "--solvent water needs XML files for DNA, three-site water and ions: "
        "give --force-field amber14/DNA.bsc1.xml --force-field amber14/tip3p.xml."
    )
    if force_field.is_gromacs:
        raise InputError(remedy)
    modeller = app.Modeller(duplex.topology, duplex.positions * unit.angstrom)
    try:
        with repeatable():
            modeller.addSolvent(
                force_field.xml(), padding=1.5 * _CUTOFF, boxShape="dodecahedron", ionicStrength=SALT_MOLAR * unit.molar
            )
    except ValueError as error:
        raise InputError(remedy) from error
    box = Molecule(modeller.topology, in_angstroms(modeller.positions))
    return force_field.parametrise(box, "water", nonbondedMethod=app.PME, nonbondedCutoff=_CUTOFF, **_FOR_LONG_STEPS)
