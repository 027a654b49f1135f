"""The programs that are timed, and how they take turns.

A worker says "ready" and then answers one line of JSON with another: {"runs", "threads"} with the
seconds of each run, and "result" with the numbers that the last run gave.
"""

import json
import os
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol, Self

ROOT = Path(__file__).resolve().parents[3]


class BenchError(Exception):
    pass


def say(*words: object) -> None:
    print(*words, file=sys.stderr, flush=True)


@dataclass
class Timing:
    seconds: list[float] = field(default_factory=list)
    peak_mb: float = 0

    @property
    def median(self) -> float:
        return statistics.median(self.seconds)

    @property
    def spread(self) -> float:
        """Half the range between the quartiles, as a share of the median."""
        if len(self.seconds) < 2:
            return 0
        low, _, high = statistics.quantiles(self.seconds, method="inclusive")
        return (high - low) / 2 / self.median


@dataclass
class Outcome:
    """One case. Its timings are by side, and ours is "hrtfup"."""

    name: str
    timings: dict[str, Timing]
    gflop: float | None = None
    ideal_gflop_per_s: dict[int, float] = field(default_factory=dict)  # By thread count.


@dataclass
class Setting:
    build: Path
    threads: int
    cache: Path = ROOT / "build" / "bench"
    python: Path = ROOT / "build" / "venv" / "bin" / "python"
    rounds: int = 7  # At most. Slow cases stop sooner.

    def environment(self) -> dict[str, str]:
        counts = ["OMP", "MKL", "OPENBLAS", "NUMBA"]
        folders = [ROOT / "tests" / name for name in ("bench", "peers", "support")]
        return {
            **os.environ,
            **{f"{name}_NUM_THREADS": str(self.threads) for name in counts},
            "PYTHONPATH": os.pathsep.join(map(str, folders)),
            "TORCHINDUCTOR_CACHE_DIR": str(self.cache / "inductor"),
            "TORCHINDUCTOR_COMPILE_THREADS": str(self.threads),
        }

    def peer(self, worker: str, *arguments: object) -> list[object]:
        return [self.python, "-W", "ignore", "-m", f"workers.{worker}", *arguments]

    def output_of(self, words: Iterable[object], folder: Path = ROOT) -> str:
        command = list(map(str, words))
        done = subprocess.run(
            command, cwd=folder, env=self.environment(), capture_output=True, text=True
        )
        if done.returncode != 0:
            raise BenchError(f"{' '.join(command)} failed:\n{done.stderr}")
        return done.stdout


class Side(Protocol):
    def run(self, runs: int) -> list[float]:
        """The seconds of each run."""

    def take_peak_mb(self) -> float:
        """The most resident memory since the last call."""


class Worker:
    """A process that stays up, and runs its case on request."""

    def __init__(self, setting: Setting, words: Iterable[object], folder: Path = ROOT) -> None:
        self.threads = setting.threads
        self.words = list(map(str, words))
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(
            self.words, cwd=folder, env=setting.environment(), stdin=pipe, stdout=pipe, text=True
        )
        self.is_ready = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.communicate()

    def reply(self) -> Any:  # noqa: ANN401
        assert self.process.stdout
        if line := self.process.stdout.readline():
            return json.loads(line)
        raise BenchError(f"{' '.join(self.words)} ended with status {self.process.wait()}")

    def wait_until_ready(self) -> None:
        self.is_ready = self.is_ready or self.reply() == "ready"

    def ask(self, request: object) -> Any:  # noqa: ANN401
        self.wait_until_ready()
        print(json.dumps(request), file=self.process.stdin, flush=True)
        return self.reply()

    def run(self, runs: int, threads: int | None = None) -> list[float]:
        return list(self.ask({"runs": runs, "threads": threads or self.threads}))

    def result(self) -> list[float]:
        return [float("nan" if value is None else value) for value in self.ask("result")]

    def take_peak_mb(self) -> float:
        folder = Path("/proc") / str(self.process.pid)
        (kilobytes,) = re.findall(r"VmHWM:\s*(\d+)", (folder / "status").read_text())
        (folder / "clear_refs").write_text("5")  # resets that high-water mark
        return int(kilobytes) * 1024e-6


def take_turn(side: Side, timing: Timing) -> None:
    """One long run, or short ones for a fifth of a second."""
    time.sleep(0.1)  # until the other side's threads have stopped spinning
    side.take_peak_mb()
    seconds = side.run(1)
    if seconds[0] < 0.2:  # it only woke the threads and filled the caches
        seconds = side.run(max(1, round(0.2 / seconds[0])))
    timing.peak_mb = max(timing.peak_mb, side.take_peak_mb())
    timing.seconds += seconds


def alternate(
    sides: Mapping[str, Side], rounds: int, least: int, seconds: float
) -> dict[str, Timing]:
    """Rounds in which each side takes a turn. After the `least`, `seconds` end them early."""
    timings = {name: Timing() for name in sides}
    start = time.monotonic()
    for done in range(rounds):
        if done >= least and time.monotonic() - start > seconds:
            break
        for name, side in sides.items():
            take_turn(side, timings[name])
    return timings
