"""The twelve cases of the networks, each checked to give its peers' numbers."""

import math
import tempfile
from collections.abc import Collection
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path

from .sides import BenchError, Outcome, Setting, Side, Worker, alternate, say

MODELS = ["hrtfformer", "aegan", "dunet"]
CASES = [
    f"{model}-{preset}-{work}"
    for work, preset, model in product(["train", "infer"], ["compact", "paper"], MODELS)
]
PEERS = ["pytorch", "torch.compile", "onnxruntime", "one-thread", "avx2", "ideal"]


def disagreement(ours: list[list[float]], theirs: list[list[float]]) -> dict[str, float]:
    """From each side's first results: one output, or the losses of two steps."""
    if len(ours) == 1:
        return {"output": math.dist(ours[0], theirs[0]) / math.hypot(*theirs[0])}
    (our_first,), (our_second,) = ours
    (first,), (second,) = theirs
    return {
        "first loss": abs(our_first / first - 1),
        "change of loss": abs((our_second - our_first) / (second - first) - 1),
    }


# Adam's first step has one size for every weight, even where a gradient's sign is only rounding.
TOLERANCES = {"output": 1e-3, "first loss": 1e-4, "change of loss": 2e-2}


def check_agreement(peer: str, ours: list[list[float]], theirs: list[list[float]]) -> None:
    for what, share in disagreement(ours, theirs).items():
        if not share <= TOLERANCES[what]:
            raise BenchError(f"the {what} differs from that of {peer} by {share:.1e} of it")
        say(f"  {peer}: the {what} agrees to {share:.0e}")


@dataclass
class Recorded:
    """A worker that keeps its first results. The first run only warms it up."""

    worker: Worker
    wanted: int
    results: list[list[float]] = field(default_factory=list)

    def run(self, runs: int) -> list[float]:
        seconds = self.worker.run(runs)
        if len(self.results) < self.wanted:
            assert runs == 1
            self.results.append(self.worker.result())
        return seconds

    def take_peak_mb(self) -> float:
        return self.worker.take_peak_mb()


@dataclass
class OneThread:
    worker: Worker

    def run(self, runs: int) -> list[float]:
        return self.worker.run(runs, threads=1)

    def take_peak_mb(self) -> float:
        return self.worker.take_peak_mb()


def peer_command(setting: Setting, name: str, peer: str, file: Path) -> list[object]:
    case = [*name.split("-"), file]
    if peer != "onnxruntime":
        return setting.peer("pytorch", "eager" if peer == "pytorch" else "compile", *case)
    exported = setting.output_of(setting.peer("pytorch", "export", *case, setting.cache / name))
    return setting.peer("onnx_runtime", exported.strip(), file)


def warmed_up(workers: dict[str, Worker], name: str) -> dict[str, Recorded]:
    sides = {key: Recorded(each, 2 if "train" in name else 1) for key, each in workers.items()}
    for side in sides.values():
        side.worker.wait_until_ready()
    for side in sides.values():
        side.run(1)
    return sides


def measure(setting: Setting, name: str, peers: Collection[str]) -> Outcome:
    ours = [*name.split("-"), "serve"]
    twins = [peer for peer in PEERS[: 2 if "train" in name else 3] if peer in peers]
    setting.cache.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        file = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=setting.cache))) / "case"
        command: list[object] = [setting.build / "hrtfup_bench", *ours, *([file] if twins else [])]
        workers = {"hrtfup": stack.enter_context(Worker(setting, command))}
        workers["hrtfup"].wait_until_ready()
        for peer in twins:
            command = peer_command(setting, name, peer, file)
            workers[peer] = stack.enter_context(Worker(setting, command))
        recorded = warmed_up(workers, name)
        sides: dict[str, Side] = dict(recorded)
        if "one-thread" in peers:
            sides["one-thread"] = OneThread(workers["hrtfup"])
        if "ideal" in peers:
            command = [setting.build / "hrtfup_bench", "ideal", "serve"]
            ideal = stack.enter_context(Worker(setting, command))
            sides |= {"ideal": ideal, "ideal alone": OneThread(ideal)}
        outcome = Outcome(name, alternate(sides, setting.rounds, least=3, seconds=10))
        if "ideal" in peers:
            for threads, key in (setting.threads, "ideal"), (1, "ideal alone"):
                seconds = outcome.timings.pop(key).median
                outcome.ideal_gflop_per_s[threads] = ideal.ask("result") / seconds
        if "pytorch" in workers:
            outcome.gflop = 1e-9 * workers["pytorch"].ask("flop")
    if "avx2" in peers:  # after the others, which may fill the memory
        with Worker(setting, [setting.cache / "avx2" / "hrtfup_bench", *ours]) as worker:
            alone = warmed_up({"avx2": worker}, name)
            outcome.timings |= alternate(alone, setting.rounds, least=3, seconds=10)
            recorded |= alone
    for peer, side in recorded.items():
        if peer != "hrtfup":
            check_agreement(peer, recorded["hrtfup"].results, side.results)
    return outcome
