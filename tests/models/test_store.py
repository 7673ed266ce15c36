import json
from dataclasses import replace

import helpers as h
import numpy as np
import pytest
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

import sitesmith


@pytest.mark.parametrize("make", [lambda rng: h.random_pwm(rng, 9, 0), h.random_linear, h.random_rbf])
def test_a_saved_model_scores_the_same(make, tmp_path):
    rng = np.random.default_rng(0)
    model, sequences = make(rng), [h.dna(rng, 60) for _ in range(20)]
    model.save(tmp_path / "m.model")
    assert sitesmith.load(tmp_path / "m.model").predict(sequences).equals(model.predict(sequences))


def test_a_newer_format_is_refused_by_name(tmp_path):
    path = tmp_path / "m.model"
    h.random_linear(np.random.default_rng(0)).save(path)
    with safe_open(path, "numpy") as stored:
        header = json.loads(stored.metadata()["sitesmith"]) | {"format_version": 999}
    save_file(load_file(path), tmp_path / "new.model", {"sitesmith": json.dumps(header)})
    with pytest.raises(sitesmith.InputError, match=r"version 999 .* Upgrade"):
        sitesmith.load(tmp_path / "new.model")
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(sitesmith.InputError, match="damaged"):
        sitesmith.load(path)


def test_a_model_that_is_not_finite_is_never_saved(tmp_path):
    model = h.random_linear(np.random.default_rng(0))
    with pytest.raises(sitesmith.InputError, match="not finite"):
        replace(model, form=replace(model.form, biases=np.full(3, np.nan))).save(tmp_path / "m.model")
    assert not list(tmp_path.iterdir())


def test_predict_keeps_every_row_and_scores_each_as_if_alone(write):
    rng = np.random.default_rng(0)
    model, lines = h.random_rbf(rng), [h.dna(rng, 22), "ACG", h.dna(rng, 11), h.dna(rng, 300_000)]
    scores = model.predict(write("s.txt", "\n".join([lines[0] + "NNN", "", *lines[1:]])))
    assert scores.id.tolist() == ["1", "3", "4", "5"]
    np.testing.assert_array_equal(scores.score, [model.predict([line]).score[0] for line in lines])
