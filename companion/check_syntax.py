"""Parses every AL file under a folder (by default this one) and fails on any syntax error.

This checks grammar only. Names and types need Microsoft's compiler.
"""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path

import tree_sitter_al
from tree_sitter import Language, Node, Parser


def faults(node: Node) -> Iterator[Node]:
    """Yields the innermost nodes that have an error, so that one fault is reported once."""
    broken = [child for child in node.children if child.has_error]
    if node.has_error and not broken:
        yield node
    for child in broken:
        yield from faults(child)


def main() -> int:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("folder", nargs="?", type=Path, default=Path(__file__).parent)
    folder: Path = arguments.parse_args().folder

    paths = sorted(folder.rglob("*.al"))
    if not paths:
        print(f"{folder}: no .al files to check", file=sys.stderr)
        return 1

    parser = Parser(Language(tree_sitter_al.language()))
    errors = 0
    for path in paths:
        for node in faults(parser.parse(path.read_bytes()).root_node):
            row, column = node.start_point
            problem = f"missing {node.type}" if node.is_missing else "syntax error"
            print(f"{path}:{row + 1}:{column + 1}: {problem}", file=sys.stderr)
            errors += 1
    print(f"files: {len(paths)}, syntax errors: {errors}")
    return 1 if errors else 0


if __name__ == "__main__":
    sys.exit(main())
