"""Tables from summaries whose true means are known."""

import numpy as np
import pytest

from sitesmith.alphabet import encode
from sitesmith.errors import InputError
from sitesmith.physics.averages import SHAPES, settled, shape_table
from sitesmith.physics.sequences import covering_duplexes
from sitesmith.tables.kmers import centred_kmers, reverse_complement_index

FRAMES, LENGTH = 6, 30
SEQUENCES = covering_duplexes(LENGTH, np.random.default_rng(0))


def true_values(name):
    shape = SHAPES[name]
    values = np.random.default_rng(1).normal(size=(4**shape.k, len(shape.columns)))
    return values + values[reverse_complement_index(shape.k)] * shape.signs


def summaries(name, noise=0.0, copies=1, truth=None):
    """The end pairs, which are never to be measured, hold nonsense."""
    rng, truth, made = np.random.default_rng(2), true_values(name) if truth is None else truth, []
    for sequence in SEQUENCES * copies:
        values = truth[centred_kmers(encode(sequence), SHAPES[name].k)[2 : -2 if name == "pair" else -3]]
        values = np.pad(rng.normal(values, noise), [(0 if name == "groove" else 2,) * 2, (0, 0)], constant_values=99)
        letters = np.frombuffer(sequence.encode(), np.uint8)
        made.append({"sequence": letters, name: np.tile(values, (FRAMES, 1, 1)), "gap": np.full((FRAMES, LENGTH), 2.9)})
    return made


@pytest.mark.parametrize("name", SHAPES)
def test_each_place_counts_for_its_own_kmer_on_both_strands(name):
    np.testing.assert_allclose(shape_table(name, summaries(name), False, {}).values, true_values(name), atol=1e-6)


def test_settling_frames_and_open_pairs_are_left_out_and_counted():
    made = summaries("step")
    for summary in made:
        summary["step"][0] = 50
        summary["pair"] = summary["groove"] = summary["step"]
    made[0]["gap"][3, 10] = 6
    made[0]["step"][3, 8:12] = np.nan
    table = shape_table("step", [settled([summary], 1) for summary in made], False, {})
    np.testing.assert_allclose(table.values, true_values("step"), atol=1e-6)
    assert table.provenance["frames_left_out"] == 4
    assert table.provenance["frames_used"] == len(made) * (FRAMES - 1) * (LENGTH - 5) - 4


def test_solvents_are_averaged_and_their_offset_is_no_sampling_error():
    made = [summary | {"pair": summary["groove"], "step": summary["groove"]} for summary in summaries("groove")]
    runs = [settled([summary, summary | {"groove": summary["groove"] + 2}], 0) for summary in made]
    table = shape_table("groove", runs, False, {})
    np.testing.assert_allclose(table.values, true_values("groove") + 1, atol=1e-6)
    np.testing.assert_allclose(table.standard_errors, 0, atol=1e-6)


def test_noisy_tables_are_symmetric_and_their_errors_are_honest():
    table = shape_table("step", summaries("step", noise=0.7, copies=6), False, {})
    np.testing.assert_array_equal(table.values, table.values[reverse_complement_index(4)] * SHAPES["step"].signs)
    assert np.std((table.values - true_values("step")) / table.standard_errors) == pytest.approx(1, abs=0.15)


def test_a_kmer_that_never_holds_is_named():
    made = summaries("pair")
    for summary in made:
        trimers = centred_kmers(encode(summary["sequence"].tobytes().decode()), 3)
        summary["gap"][:, np.isin(trimers, [0, 63])] = 9
    with pytest.raises(InputError, match=r"AAA.* came apart"):
        shape_table("pair", made, False, {})


def test_pooling_brings_noisy_means_nearer_the_truth_and_leaves_precise_ones():
    # Here a step's values follow its middle two letters, with a little from the whole tetramer.
    by_middle = np.random.default_rng(3).normal(size=(16, 6))[np.arange(256) >> 2 & 15]
    truth = by_middle + by_middle[reverse_complement_index(4)] * SHAPES["step"].signs + true_values("step") / 10
    plain, shared = (shape_table("step", summaries("step", 0.7, 2, truth), pool, {}) for pool in (False, True))
    assert np.std(shared.values - truth) < np.std(plain.values - truth) / 2
    np.testing.assert_array_equal(shared.values, shared.values[reverse_complement_index(4)] * SHAPES["step"].signs)
    precise = shape_table("step", summaries("step", 0.001, 2, truth), True, {})
    np.testing.assert_allclose(precise.values, truth, atol=0.005)
