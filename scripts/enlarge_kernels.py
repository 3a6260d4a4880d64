#!/usr/bin/env python3
"""Writes the benchmark's kernels, at sizes that suit a large card, to a folder for `abreast-bench --kernels`."""

import argparse
import re
from pathlib import Path

BENCH = Path(__file__).resolve().parent.parent / "bench"
SIZED_LINE = re.compile(r"// (global|arg|out|bytes|flops):")


def replace_numbers(text: str, changes: dict[str, str]) -> str:
    if not changes:
        return text
    choices = "|".join(map(re.escape, sorted(changes, key=len, reverse=True)))
    return re.sub(rf"(?<![\d.])({choices})(?![\d.])", lambda match: changes[match[0]], text)


def enlarge(text: str, words: list[str]) -> str:
    in_header = {word.split("=")[0]: word.split("=")[-1] for word in words}
    in_code = dict(word.split("==") for word in words if "==" in word)
    lines = text.splitlines(keepends=True)
    return "".join(replace_numbers(line, in_header if SIZED_LINE.match(line) else in_code) for line in lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    folder.mkdir(parents=True, exist_ok=True)
    for line in (BENCH / "cards/enlarged.txt").read_text().splitlines():
        if line and not line.startswith("#"):
            name, *words = line.split()
            text = (BENCH / f"kernels/{name}.cl").read_text()
            (folder / f"{name}.cl").write_text(enlarge(text, words))


if __name__ == "__main__":
    main()
