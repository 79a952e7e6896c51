"""Measure contestants on the same run in one pass, and compare Countersign with its targets."""

import argparse
import sys
import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from statistics import median

from .process import ROOT, BenchError
from .report import judged, table
from .session import Contestant, Sample, session

CONTESTANTS = {
    name: Contestant(**entry)
    for name, entry in tomllib.loads((ROOT / "contestants.toml").read_text()).items()
}


def cold(contestant: Contestant) -> list[Sample]:
    samples = []
    for _ in range(4):
        with session(contestant) as it:
            samples.append(it.batch(1, 1))
    return samples[1:]  # The first start only fills the bytecode and page caches.


def sequential(contestant: Contestant) -> list[Sample]:
    with session(contestant) as it:
        it.batch(20, 1)
        samples = [it.batch(40, 1) for _ in range(5)]
        tokens = it.stub.tokens_per_run()
        return [sample | {"tokens_per_run": tokens} for sample in samples]


def concurrent(contestant: Contestant) -> list[Sample]:
    with session(contestant) as it:
        it.batch(50, 50)
        return [it.batch(500, 50)]


def memory(contestant: Contestant) -> list[Sample]:
    with session(contestant, model_delay=1) as it:
        return [it.batch(500, 500)]


PHASES: dict[str, Callable[[Contestant], list[Sample]]] = {
    phase.__name__: phase for phase in (cold, sequential, concurrent, memory)
}
# By phase, then by contestant.
Results = dict[str, dict[str, list[Sample]]]


@dataclass(frozen=True)
class Figure:
    heading: str
    phase: str
    key: str
    decimals: int = 0

    def medians(self, results: Results) -> dict[str, float]:
        measured = results.get(self.phase, {}).items()
        return {name: median(it[self.key] for it in samples) for name, samples in measured}

    def cell(self, results: Results, name: str) -> str:
        value = self.medians(results).get(name)
        return "" if value is None else f"{value:,.{self.decimals}f}"


CPU = Figure("CPU ms a run", "sequential", "cpu_ms_per_run", 2)
RATE = Figure("Runs/s, 50 at once", "concurrent", "runs_per_s")
MEMORY = Figure("Peak MiB, 500 at once", "memory", "peak_rss_mib")
BYTES = Figure("kB to the model", "sequential", "kilobytes_per_run", 1)
TOKENS = Figure("Tokens to the model", "sequential", "tokens_per_run")
FIGURES = [
    CPU,
    Figure("Wall ms a run", "sequential", "wall_ms_per_run", 1),
    Figure("Cold start ms", "cold", "wall_since_spawn_ms"),
    RATE,
    Figure("Stub's ceiling, runs/s", "concurrent", "stub_ceiling_per_s"),
    Figure("MiB, one run", "cold", "peak_rss_mib"),
    MEMORY,
    Figure("Of that, mapped files", "memory", "mapped_mib"),
    BYTES,
    TOKENS,
]


@dataclass(frozen=True)
class Target:
    figure: Figure
    ratio: float
    """A ceiling if under 1, and a floor if over."""
    peer: str | None = None
    """Else whichever peer is lowest."""

    def row(self, results: Results, ours: list[str]) -> list[str]:
        values = self.figure.medians(results)
        peers = [name for name in values if name not in ours and self.peer in (None, name)]
        if not peers:
            return []
        peer = min(peers, key=values.__getitem__)

        def cell(name: str) -> str:
            ratio = values[name] / values[peer]
            is_met = ratio <= self.ratio if self.ratio < 1 else ratio >= self.ratio
            return judged(f"{ratio:.3f}", is_met)

        bound = f"{'at most' if self.ratio < 1 else 'at least'} {self.ratio:.3g}"
        cells = (cell(name) if name in values else "" for name in ours)
        return [f"{self.figure.heading}, against {peer}", bound, *cells]


TARGETS = [
    Target(CPU, 1 / 2, "rig"),
    Target(CPU, 1 / 10, "langgraph-sqlite"),
    Target(RATE, 2, "rig"),
    Target(MEMORY, 1 / 2),
    Target(BYTES, 1 / 3),
    Target(TOKENS, 1 / 3),
]


def report(results: Results, names: list[str]) -> None:
    rows = ([name, *(figure.cell(results, name) for figure in FIGURES)] for name in names)
    table(["Contestant", *(figure.heading for figure in FIGURES)], rows)
    ours = [name for name in names if CONTESTANTS[name].through]
    table(["Ratio", "Target", *ours], filter(None, (it.row(results, ours) for it in TARGETS)))
    samples = [sample for phase in results.values() for it in phase.values() for sample in it]
    if loads := [sample["load_average"] for sample in samples]:
        print(f"The load average was {min(loads):.1f} to {max(loads):.1f}.\n")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"default: {' '.join(CONTESTANTS)}")
    parser.add_argument("--phase", action="append", choices=PHASES, help="default: all")
    args = parser.parse_args()
    if unknown := set(args.names) - set(CONTESTANTS):
        parser.error(f"unknown contestants: {sorted(unknown)}")
    names = args.names or list(CONTESTANTS)
    results: Results = {phase: {} for phase in args.phase or PHASES}
    # Phase by phase, so that figures that are compared are taken close together in time.
    for phase, measured in results.items():
        for name in names:
            try:
                measured[name] = PHASES[phase](CONTESTANTS[name])
                print(f"{phase} {name}: ok", file=sys.stderr)
            except (BenchError, OSError) as error:
                print(f"{phase} {name}: FAILED, {error}", file=sys.stderr)
    report(results, names)
    return int(any(len(measured) < len(names) for measured in results.values()))


if __name__ == "__main__":
    sys.exit(main())
