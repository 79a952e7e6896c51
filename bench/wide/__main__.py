"""Time each feature at its usual size and at ten times that."""

import argparse
import os
import sys

from ..process import BenchError, scratch
from ..report import judged, table
from . import features
from .interfaces import Cost

GROUPS = {
    group.__name__: group
    for group in (
        features.schema,
        features.tools,
        features.turns,
        features.rows,
        features.formats,
        features.history,
        features.nodes,
    )
}
MOST_PAGE_MS = 20


def row(usual: Cost, large: Cost, times: int, most_page_ms: float) -> list[str]:
    def growth(before: float, after: float) -> str:
        ratio = round(after / before, 1)
        return judged(f"{ratio}", ratio <= times)

    is_quick = large.through != "Page" or large.milliseconds < most_page_ms
    return [
        usual.feature,
        usual.through,
        f"{usual.milliseconds:,.1f}",
        judged(f"{large.milliseconds:,.1f}", is_quick),
        growth(usual.milliseconds, large.milliseconds),
        f"{usual.peak_mib:.0f}",
        f"{large.peak_mib:.0f}",
        growth(usual.peak_mib, large.peak_mib),
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=GROUPS, help="default: all")
    status, loads = 0, []
    for name in parser.parse_args().only or GROUPS:
        group = GROUPS[name]
        try:
            with scratch() as folder:
                usual, large = group(folder)
        except (BenchError, OSError) as error:
            print(f"{name}: FAILED, {error}", file=sys.stderr)
            status = 1
            continue
        # Elsewhere a page shows all of what has grown.
        most_page_ms = MOST_PAGE_MS if group is features.history else float("inf")
        times, larger = (3, "With three") if group is features.nodes else (10, "At ten times")
        headings = ["Through", "ms", larger, "Growth", "Peak MiB", larger, "Growth"]
        rows = (row(*costs, times, most_page_ms) for costs in zip(usual, large, strict=True))
        table([str(group.__doc__), *headings], rows, texts=2)
        loads.append(os.getloadavg()[0])
    if loads:
        print(f"The load average was {min(loads):.1f} to {max(loads):.1f}.\n")
    return status


if __name__ == "__main__":
    sys.exit(main())
