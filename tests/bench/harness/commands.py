"""Whole runs of the command, files included, on inputs that are made from the KEMAR file."""

import json
import shlex
import shutil
import time
from collections.abc import Collection, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from .sides import BenchError, Outcome, Setting, Side, Worker, alternate, say

KEMAR = "/usr/share/libmysofa/default.sofa"
LAYOUTS = ["lap3", "lap5", "lap19", "ring4", "ring8", "ring18", "ring27", "front19"]

# Each input's command, without the name that ends it. Those in capitals are in workers/inputs.py.
RECIPES = {
    "793.sofa": f"upsample {KEMAR} --grid sonicom --taps 256 -o",
    "793-guess.sofa": "upsample 19.sofa --grid sonicom -o",
    "12000.sofa": "upsample 793.sofa --grid 12000.csv -o",
    "12000-guess.sofa": "upsample 19.sofa --grid 12000.csv -o",
    "1.sofa": "sparsify 793.sofa --layout 1.csv -o",
    "19.sofa": "sparsify 793.sofa --layout lap19 -o",
    "100.sofa": "sparsify 793.sofa --layout lap100 -o",
    "1.csv": "GRID 1",
    "12000.csv": "GRID 12000",
    "16000.csv": "GRID 16000",
    "793-packed.sofa": "COMPRESSED 793.sofa",
    "793-guess-packed.sofa": "COMPRESSED 793-guess.sofa",
    "sparse-100": "COPIES 100 19.sofa",
    "listeners-8": "COPIES 8 " + " ".join(f"from-{layout}.sofa" for layout in LAYOUTS),
    "listeners-100": "COPIES 100 " + " ".join(f"from-{layout}.sofa" for layout in LAYOUTS),
    "sweep.wav": "sweep --rate 44100 -o",
    "takes": f"TAKES {KEMAR} sweep.wav",
    "music.wav": "NOISE 180",
    "untrained.safetensors": (
        "train hrtfformer listeners-8 --preset paper --layout lap19 --epochs 0 -o"
    ),
    "paper.safetensors": "MUTED untrained.safetensors",
}
for each in LAYOUTS:
    RECIPES[f"{each}.sofa"] = f"sparsify 793.sofa --layout {each} -o"
    RECIPES[f"from-{each}.sofa"] = f"upsample {each}.sofa --grid sonicom -o"


@dataclass
class Case:
    command: str
    peer: str = ""
    peer_command: str = ""  # A worker and its arguments.


def classical(source: str, grid: str) -> Case:
    command = f"upsample {source} --method sh --grid {grid} -o out/ours.sofa"
    return Case(command, "scipy", f"classical {source} {grid} out/theirs.sofa")


def scoring(*pair: str) -> Case:
    files = " ".join(pair)
    return Case(f"evaluate {files} --json", "spatialaudiometrics", f"scores lap {files}")


CASES = {
    "start": Case("--version"),
    "info-model": Case("info models/default.safetensors"),
    "info-1gb-model": Case("info untrained.safetensors"),  # The other has no checksum to verify.
    "upsample-1-2522": Case("upsample 1.sofa -o out/a.sofa"),
    "upsample-19-793": Case("upsample 19.sofa --grid sonicom -o out/a.sofa"),
    "upsample-19-2522": Case("upsample 19.sofa -o out/a.sofa"),
    "upsample-19-16000": Case("upsample 19.sofa --grid 16000.csv -o out/a.sofa"),
    "upsample-100-2522": Case("upsample 100.sofa -o out/a.sofa"),
    "upsample-793-2522": Case("upsample 793.sofa -o out/a.sofa"),
    "upsample-12000-16000": Case("upsample 12000.sofa --grid 16000.csv -o out/a.sofa"),
    "upsample-100-files": Case("upsample sparse-100 --grid sonicom -o out/folder"),
    "upsample-1gb-model": Case("upsample 19.sofa --model paper.safetensors -o out/a.sofa"),
    "upsample-to-48khz": Case("upsample 19.sofa --rate 48000 -o out/a.sofa"),
    "upsample-mca-100-2522": Case("upsample 100.sofa --method mca -o out/a.sofa"),
    "upsample-sh-19-793": classical("19.sofa", "793.sofa"),
    "upsample-sh-793-16000": classical("793.sofa", "16000.csv"),
    "evaluate-793": scoring("793.sofa", "793-guess.sofa"),
    "evaluate-793-compressed": scoring("793-packed.sofa", "793-guess-packed.sofa"),
    "evaluate-12000": scoring("12000.sofa", "12000-guess.sofa"),
    "localise-793": Case(
        "evaluate 793.sofa 793-guess.sofa --localisation --repetitions 5 --json",
        "bayesian-listener",
        "scores localisation 793.sofa 793-guess.sofa 5",
    ),
    "import-12-takes": Case(
        "import takes/takes.csv --sweep sweep.wav --reference takes/reference.wav -o out/a.sofa"
    ),
    "render-8s": Case("render 793.sofa -o out/a.wav"),
    "render-180s": Case("render 12000.sofa music.wav -o out/a.wav"),
    "report-793": Case("report 793-guess.sofa --measured 19.sofa --truth 793.sofa -o out/a.html"),
    "report-12000": Case("report 12000-guess.sofa --truth 12000.sofa -o out/a.html"),
    "plan-10": Case("plan 10"),
    "plan-100": Case("plan 100"),
    "read-100-listeners": Case(
        "benchmark --train listeners-100 --test 793.sofa --layout lap3 --method mean"
    ),
    "benchmark-8-listeners": Case("benchmark --test listeners-8"),
    "train-default-1-epoch": Case("train default listeners-8 --epochs 1 -o out/a.safetensors"),
}
PEERS = ["scipy", "spatialaudiometrics", "bayesian-listener"]


def words_of(setting: Setting, command: str) -> Sequence[object]:
    words = shlex.split(command.replace("models/", shlex.quote(f"{setting.build}/models/")))
    if words[0].isupper():
        return setting.peer("inputs", words[0].lower(), *words[1:])
    return [setting.build / "hrtfup", *words]


def make_inputs(setting: Setting, command: str, folder: Path) -> None:
    """Those that `command` names, unless they are there."""
    for name in (word.partition("/")[0] for word in command.split()):
        if name in RECIPES and not (folder / name).exists():
            make_inputs(setting, RECIPES[name], folder)
            draft = f"out/{name}"
            setting.output_of(words_of(setting, f"{RECIPES[name]} {draft}"), folder)
            (folder / draft).rename(folder / name)


def bring_into_cache(command: str, folder: Path) -> None:
    """Inputs from an earlier run may have left memory, and the disk is not what is timed."""
    for word in filter(lambda word: word.partition("/")[0] in RECIPES, command.split()):
        for path in filter(Path.is_file, [folder / word, *(folder / word).glob("**/*")]):
            path.read_bytes()


@dataclass
class Process:
    """A program that is started for each run."""

    setting: Setting
    words: Sequence[object]
    folder: Path
    output: str = ""
    peak_mb: float = 0

    def run(self, runs: int) -> list[float]:
        seconds = []
        usage = self.folder / "out" / "kilobytes"
        for _ in range(runs):
            start = time.perf_counter()
            words = ["time", "--format=%M", f"--output={usage}", *self.words]
            self.output = self.setting.output_of(words, self.folder)
            seconds.append(time.perf_counter() - start)
            self.peak_mb = max(self.peak_mb, int(usage.read_text()) * 1024e-6)
        return seconds

    def take_peak_mb(self) -> float:
        peak_mb, self.peak_mb = self.peak_mb, 0
        return peak_mb


def check_agreement(setting: Setting, peer: str, ours: Process, theirs: dict[str, float]) -> None:
    """The localisation models differ by Monte Carlo error, which tests/peers bounds."""
    if peer == "scipy":
        between = "evaluate out/ours.sofa out/theirs.sofa --json"
        scores = json.loads(setting.output_of(words_of(setting, between), ours.folder))
        gaps = {"lsd_db": (scores["lsd_db"], 0.01), "itd_us": (scores["itd_us"], 1)}
    else:
        scores = json.loads(ours.output)
        limit = 1e-4 if peer == "spatialaudiometrics" else 5
        gaps = {key: (abs(scores[key] - value), limit) for key, value in theirs.items()}
    for key, (gap, limit) in gaps.items():
        if not gap <= limit:
            raise BenchError(f"{key} differs from that of {peer} by {gap:.2g}")
    say(f"  {peer}: apart by", ", ".join(f"{gap:.1g} in {key}" for key, (gap, _) in gaps.items()))


def measure(setting: Setting, name: str, peers: Collection[str]) -> Outcome:
    case, folder = CASES[name], setting.cache / "inputs"
    with ExitStack() as stack:
        (folder / "out").mkdir(parents=True, exist_ok=True)
        stack.callback(shutil.rmtree, folder / "out")
        make_inputs(setting, case.command, folder)
        bring_into_cache(case.command, folder)
        force = " --force" if " -o " in case.command else ""
        ours = Process(setting, words_of(setting, case.command + force), folder)
        sides: dict[str, Side] = {"hrtfup": ours}
        if case.peer in peers:
            words = setting.peer(*case.peer_command.split())
            sides[case.peer] = worker = stack.enter_context(Worker(setting, words, folder))
            worker.run(1)  # any just-in-time compilation happens here
            ours.run(1)
            check_agreement(setting, case.peer, ours, worker.ask("result"))
            library = [setting.build / "hrtfup_bench_library", *case.peer_command.split()]
            sides["hrtfup library"] = ours_too = stack.enter_context(
                Worker(setting, library, folder)
            )
            ours_too.run(1)
            if case.peer != "bayesian-listener":
                sides[f"{case.peer} script"] = Process(setting, [*words, "once"], folder)
        return Outcome(name, alternate(sides, setting.rounds, least=1, seconds=3))
