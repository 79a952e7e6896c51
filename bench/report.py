"""Markdown tables."""

from collections.abc import Iterable, Sequence


def table(headings: Sequence[str], rows: Iterable[Sequence[str]], texts: int = 1) -> None:
    """Prints a table whose first columns are text and whose others are figures."""
    print("|", " | ".join(headings), "|")
    print("|" + "---|" * texts + "--:|" * (len(headings) - texts))
    for row in rows:
        print("|", " | ".join(row), "|")
    print(flush=True)


def judged(figure: str, is_met: bool) -> str:
    return figure if is_met else f"**{figure}, missed**"
