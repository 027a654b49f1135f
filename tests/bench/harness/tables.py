"""Outcomes as Markdown."""

import math
from collections.abc import Callable, Sequence

from .sides import Outcome, Timing

TITLES = {
    "pytorch": "PyTorch",
    "torch.compile": "`torch.compile`",
    "onnxruntime": "ONNX Runtime",
    "one-thread": "One thread",
    "avx2": "AVX2 build",
}

LIBRARY = "hrtfup library"

Column = Callable[[Outcome], str]


def three_digits(value: float) -> str:
    return f"{value:,.{max(0, 2 - math.floor(math.log10(value)))}f}"


def milliseconds(timing: Timing) -> str:
    return f"{three_digits(1e3 * timing.median)} ±{timing.spread:.0%}"


def of_side(side: str, cell: Callable[[Timing], str]) -> Column:
    return lambda outcome: cell(outcome.timings[side]) if side in outcome.timings else ""


def beside_ours(side: str) -> Column:
    def cell(outcome: Outcome) -> str:
        if side not in outcome.timings:
            return ""
        ratio = outcome.timings[side].median / outcome.timings["hrtfup"].median
        return f"{milliseconds(outcome.timings[side])} ({three_digits(ratio)}×)"

    return cell


def peak_mb(side: str) -> Column:
    return of_side(side, lambda timing: f"{timing.peak_mb:,.0f}")


def share_of(side: str, limit_gflop_per_s: Callable[[Outcome], float]) -> Column:
    def cell(each: Outcome) -> str:
        if not each.gflop:
            return ""
        return f"{each.gflop / each.timings[side].median / limit_gflop_per_s(each):.0%}"

    return cell


def table(caption: str, outcomes: Sequence[Outcome], columns: dict[str, Column]) -> str:
    """Without its empty columns; nothing if all are empty."""
    cells = {title: list(map(column, outcomes)) for title, column in columns.items()}
    cells = {title: column for title, column in cells.items() if any(column)}
    if not cells:
        return ""
    rows = [["Case", *cells], ["---", *["---:"] * len(cells)]]
    rows += zip([f"`{each.name}`" for each in outcomes], *cells.values(), strict=True)  # type: ignore[arg-type]
    return f"{caption}\n\n" + "".join(f"| {' | '.join(row)} |\n" for row in rows) + "\n"


def model_tables(outcomes: Sequence[Outcome], peak_gflop_per_s: float) -> str:
    def share(side: str) -> Column:
        return share_of(side, lambda _: peak_gflop_per_s)

    peers = list(TITLES)[:3]
    times = {"hrtfup": of_side("hrtfup", milliseconds)}
    times |= {title: beside_ours(side) for side, title in TITLES.items()}
    costs: dict[str, Column] = {
        "GFLOP": lambda each: three_digits(each.gflop) if each.gflop else "",
        "hrtfup, of peak": share("hrtfup"),
        "PyTorch, of peak": share("pytorch"),
        "hrtfup, MB": peak_mb("hrtfup"),
    }
    costs |= {f"{TITLES[side]}, MB": peak_mb(side) for side in peers}
    return table(
        "Median milliseconds, ± half the range between the quartiles, and as a multiple of ours:",
        outcomes,
        times,
    ) + table(
        "Arithmetic as PyTorch counts it, and the process's peak memory while it runs:",
        outcomes,
        costs,
    )


def limit_table(outcomes: Sequence[Outcome], threads: int) -> str:
    def share(side: str, speedup: float = 1) -> Column:
        return share_of(side, lambda each: each.ideal_gflop_per_s[threads] / speedup)

    def gain(each: Outcome) -> str:
        return f"{each.ideal_gflop_per_s[threads] / each.ideal_gflop_per_s[1]:.2f}×"

    return table(
        "An ideal product, which took turns with each case, and shares of its speed:",
        [each for each in outcomes if each.ideal_gflop_per_s],
        {
            "Ideal, GFLOP/s": lambda each: f"{each.ideal_gflop_per_s[threads]:.0f}",
            "Its gain from threads": gain,
            "hrtfup": share("hrtfup"),
            "PyTorch": share("pytorch"),
            "Twice PyTorch": share("pytorch", 2),
        },
    )


def command_tables(outcomes: Sequence[Outcome]) -> str:
    def peer_of(outcome: Outcome) -> str:
        return list(outcome.timings)[1]

    def imported(outcome: Outcome) -> str:
        theirs = outcome.timings[peer_of(outcome)]
        ratios = (theirs.median / outcome.timings[side].median for side in ("hrtfup", LIBRARY))
        return f"{milliseconds(theirs)} ({'×; '.join(map(three_digits, ratios))}×)"

    ours = {"Command": of_side("hrtfup", milliseconds)}
    beside_peer: dict[str, Column] = {
        "Library": of_side(LIBRARY, milliseconds),
        "Peer": peer_of,
        "As a script": lambda each: beside_ours(f"{peer_of(each)} script")(each),
        "Already imported": imported,
    }
    return table(
        "Whole runs of the command in milliseconds, start-up and files included:",
        outcomes,
        ours | {"Peak MB": peak_mb("hrtfup")},
    ) + table(
        "Beside Python packages, from file to result. The library, like an imported package, runs "
        "in a process that is already up. Multiples are of the command, then of the library:",
        [each for each in outcomes if len(each.timings) > 1],
        ours | beside_peer,
    )
