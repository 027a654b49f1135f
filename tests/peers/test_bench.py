"""scripts/bench compares times only where both sides give the same numbers."""

import sys
from pathlib import Path

import pytest
from harness import models
from harness.sides import BenchError, Setting, Worker
from twins import tasks

CASE = ["dunet", "compact", "train"]


def test_a_step_agrees_with_its_twin_and_not_with_another(build, tmp_path):
    setting = Setting(build, threads=1, python=Path(sys.executable))
    with Worker(setting, [build / "hrtfup_bench", *CASE, "serve", tmp_path / "case"]) as worker:
        ours = models.Recorded(worker, wanted=2)
        ours.run(1)
        ours.run(1)

    def check(change=lambda case: None):
        case = tasks.Case(CASE, tmp_path / "case")
        change(case)
        step = tasks.training_step(case)
        models.check_agreement("the twin", ours.results, [[step().item()], [step().item()]])

    check()
    with pytest.raises(BenchError, match="first loss"):
        check(lambda case: case.tensors["network.generator.head.weight"].mul_(2))
    with pytest.raises(BenchError, match="change of loss"):
        check(lambda case: setattr(case, "rate", 1.1 * case.rate))
