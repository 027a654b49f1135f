import csv
import shutil
import subprocess

import numpy as np
import pytest
from sofa_files import Sofa


@pytest.fixture
def few(hrtfup, kemar):
    hrtfup("sparsify", kemar, "-o", "few.sofa", "--layout", "lap19")
    return hrtfup.folder / "few.sofa"


def test_the_default_beats_the_mean_and_the_nearest_direction(hrtfup, few, kemar):
    scores = {}
    for method in ("model", "mean", "nearest"):
        hrtfup("upsample", few, "-o", f"{method}.sofa", "--grid", kemar, "--method", method)
        scores[method] = hrtfup.json("evaluate", kemar, f"{method}.sofa")
    for key in ("lsd_db", "ild_db", "itd_us"):
        assert scores["model"][key] < min(scores["mean"][key], scores["nearest"][key])


def test_uncertainty_is_said_and_written(hrtfup, few):
    result = hrtfup("upsample", few, "-o", "dense.sofa", "--uncertainty", "doubt.csv")
    assert "expect a spectral error of about" in result.stderr
    with open(hrtfup.folder / "doubt.csv") as file:
        rows = {(row["azimuth"], row["elevation"]): row for row in csv.DictReader(file)}
    assert len(rows) == 2522
    assert float(rows["0", "0"]["expected_error_db"]) == 0
    assert 1 < float(rows["270", "20"]["expected_error_db"]) < 6
    assert (rows["0", "-90"]["population_only"], rows["5", "5"]["population_only"]) == ("1", "0")


def test_options_that_cannot_be_met_are_refused(hrtfup, few):
    start = ("upsample", few, "-o", "dense.sofa")
    assert "different names" in hrtfup.refusal(*start, "--uncertainty", "./dense.sofa")
    assert "only the default" in hrtfup.refusal(*start, "--uncertainty", "u.csv", "--method", "sh")
    assert "not both" in hrtfup.refusal(*start, "--model", "default", "--method", "sh")
    assert "was trained for" in hrtfup.refusal(*start, "--model", "hrtfformer-lap3")
    assert "neither a file nor" in hrtfup.refusal(*start, "--grid", "3deg")


def test_a_damaged_model_is_refused(hrtfup, few, build):
    whole = (build / "models/default.safetensors").read_bytes()
    for damaged in (whole[:-9], whole[:-9] + b"\x55" * 9):
        (hrtfup.folder / "m.safetensors").write_bytes(damaged)
        message = hrtfup.refusal("upsample", few, "-o", "dense.sofa", "--model", "m.safetensors")
        assert "m.safetensors: the file is damaged" in message


def test_rate_and_taps(hrtfup, few):
    hrtfup("upsample", few, "-o", "dense.sofa", "--grid", "10deg", "--rate", 48000, "--taps", 256)
    facts = hrtfup.json("info", "dense.sofa")
    assert (facts["rate_hz"], facts["taps"]) == (48000, 256)


def test_a_bad_file_does_not_stop_a_folder(hrtfup, few):
    folder = hrtfup.folder / "in"
    folder.mkdir()
    shutil.copy(few, folder / "a.sofa")
    (folder / "b.sofa").write_text("no HRTF")
    shutil.copy(few, folder / "c.sofa")
    result = hrtfup.attempt("upsample", "in", "-o", "out", "--grid", "10deg")
    assert result.returncode == 1
    assert "b.sofa: this is not a SOFA file" in result.stderr
    assert sorted(path.name for path in (hrtfup.folder / "out").iterdir()) == ["a.sofa", "c.sofa"]


def test_threads_that_share_out_a_folder_give_each_file_its_own_result(hrtfup, few):
    folder = hrtfup.folder / "in"
    folder.mkdir()
    for number in range(8):
        given = Sofa.read(hrtfup.folder / few)
        given.responses *= 2**number
        given.write(folder / f"{number}.sofa")
    (folder / "8.sofa").write_text("no HRTF")
    options = ["--grid", "10deg", "--rate", 48000, "--threads", 2]
    result = hrtfup.attempt("upsample", "in", "-o", "out", *options)
    assert "1 of 9 files failed" in result.stderr
    assert "HDF5" not in result.stderr
    hrtfup("upsample", few, "-o", "alone.sofa", *options)
    alone = Sofa.read(hrtfup.folder / "alone.sofa").responses
    for number in range(8):
        responses = Sofa.read(hrtfup.folder / "out" / f"{number}.sofa").responses
        np.testing.assert_allclose(responses / 2**number, alone, atol=1e-3 * abs(alone).max())


def test_a_plan_is_a_layout(hrtfup, kemar):
    assert "ear height" in hrtfup("plan", 4, "--elevation", "-30:60", "-o", "plan.csv").stdout
    hrtfup("sparsify", kemar, "-o", "few.sofa", "--layout", "plan.csv")
    assert hrtfup.json("info", "few.sofa")["directions"] == 4
    hrtfup("plan", 2, "--have", "few.sofa", "-o", "more.csv")
    first, more = ((hrtfup.folder / name).read_text().split() for name in ("plan.csv", "more.csv"))
    assert set(first) & set(more) == {"azimuth,elevation"}


def test_the_examples_train_and_upsample(hrtfup, build, kemar):
    (hrtfup.folder / "heads").mkdir()
    for layout in ("lap3", "lap5", "ring8"):  # three different heads
        hrtfup("sparsify", kemar, "-o", f"{layout}.sofa", "--layout", layout)
        hrtfup("upsample", f"{layout}.sofa", "-o", f"heads/{layout}.sofa", "--grid", "10deg")
    for words in (
        ["example_train", "heads", "lap3", "2", "model.safetensors"],
        ["example_upsample", "model.safetensors", "lap3.sofa", "dense.sofa"],
    ):
        subprocess.run([build / words[0], *words[1:]], cwd=hrtfup.folder, check=True)
    assert hrtfup.json("info", "dense.sofa")["directions"] == 2522


def test_training_names_a_faulty_listener(hrtfup, data):
    result = hrtfup("train", "hrtfformer", data / "sonicom/train", "-o", "m.st", "--epochs", 1)
    assert "leaving out P0079.sofa: its ITD" in result.stderr
    assert hrtfup.json("info", "m.st")["listeners"] == 68


def test_the_bundled_hrtfformer_meets_its_limits(hrtfup, data):
    scores = []
    for truth in sorted((data / "sonicom/test").glob("*.sofa")):
        hrtfup("sparsify", truth, "-o", "few.sofa", "--layout", "lap3", "--force")
        model = ("--model", "hrtfformer-lap3")
        hrtfup("upsample", "few.sofa", "-o", "dense.sofa", "--grid", truth, *model, "--force")
        scores.append(hrtfup.json("evaluate", truth, "dense.sofa"))
    assert sum(each["lsd_db"] for each in scores) / len(scores) <= 4.20
    assert sum(each["itd_us"] for each in scores) / len(scores) <= 17.5
