"""Solvents, force fields and single simulations."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from sitesmith.errors import InputError
from sitesmith.physics.duplex import DuplexAtoms, ideal_duplex
from sitesmith.physics.dynamics import Simulation, simulate
from sitesmith.physics.forcefield import ForceField, nonbonded_parameters
from sitesmith.physics.molecule import Molecule, new_context
from sitesmith.physics.probes import find_probe
from sitesmith.physics.recipe import DNA_FORCE_FIELD, PROTEIN_FORCE_FIELD, Recipe
from sitesmith.physics.solvent import SLOW_FORCES, solvated

CHARMM27 = Path(shutil.which("gmx") or "/bin/gmx").resolve().parents[1] / "share/gromacs/top/charmm27.ff"
needs_gromacs = pytest.mark.skipif(not CHARMM27.is_dir(), reason="GROMACS is not installed")


def run_briefly(force_field, solvent):
    summary = simulate(Simulation("GCATGC", 1, Recipe(6, solvent, 1.2, 0), ForceField.find([force_field])))
    assert summary["pair"].shape == (2, 6, 6)
    assert summary["groove"].shape == (2, 1, 2)
    assert summary["gap"].max() < 3.6
    assert 28 < summary["step"][..., 5].mean() < 42
    # The mean structure is stored in an order of atoms that any force field shares.
    atoms = DuplexAtoms(ideal_duplex("GCATGC").topology)
    _, steps, _ = atoms.parameters(summary["mean_structure"].astype(float)[np.argsort(atoms.by_name())])
    np.testing.assert_allclose(steps, summary["step"].mean(axis=0), atol=1)


@pytest.mark.parametrize("solvent", ["gbn2", "obc"])
def test_a_duplex_stays_b_dna(solvent):
    run_briefly(DNA_FORCE_FIELD, solvent)


@needs_gromacs
def test_charmm27_from_gromacs_runs_dna():
    run_briefly(CHARMM27 / "forcefield.itp", "screened")


@needs_gromacs
@pytest.mark.parametrize(("name", "charge"), [("ARG", 1), ("imidazolium", 1), ("acetic-acid", 0)])
def test_charmm27_from_gromacs_gives_probes(name, charge):
    charmm, amber = (find_probe(name, ForceField.find([source])) for source in (CHARMM27, PROTEIN_FORCE_FIELD))
    assert charmm.conformers.shape == amber.conformers.shape
    assert charmm.parameters[:, 0].sum() == pytest.approx(charge, abs=1e-4)
    assert not np.allclose(np.sort(charmm.parameters[:, 0]), np.sort(amber.parameters[:, 0]), atol=0.01)


def test_the_fast_born_solvent_gives_openmm_s_energy_and_forces():
    duplex = ideal_duplex("GCAATCGC")
    shaken = Molecule(duplex.topology, np.random.default_rng(0).normal(duplex.positions, 0.05))
    fast, native = (
        new_context(
            *solvated(shaken, ForceField.find([DNA_FORCE_FIELD]), "gbn2", platform), platform=platform
        ).getState(getEnergy=True, getForces=True, groups={SLOW_FORCES})
        for platform in ("CPU", "Reference")
    )
    assert fast.getPotentialEnergy() / native.getPotentialEnergy() == pytest.approx(1, abs=1e-6)
    np.testing.assert_allclose(fast.getForces(asNumpy=True), native.getForces(asNumpy=True), atol=0.05)


def test_water_makes_a_neutral_periodic_box_and_needs_its_own_file():
    duplex = ideal_duplex("GCATGC")
    box, system = solvated(duplex, ForceField.find([DNA_FORCE_FIELD, "amber14/tip3p.xml"]), "water", "CPU")
    assert system.usesPeriodicBoundaryConditions()
    assert nonbonded_parameters(system)[:, 0].sum() == pytest.approx(0, abs=1e-3)
    assert DuplexAtoms(box.topology).indices == DuplexAtoms(duplex.topology).indices
    with pytest.raises(InputError, match=r"amber14/tip3p\.xml"):
        solvated(duplex, ForceField.find([DNA_FORCE_FIELD]), "water", "CPU")
