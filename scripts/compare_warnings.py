#!/usr/bin/env python3
"""Compares abreast's warnings for OpenCL C files with clang's, by file, line and name.

Fails if abreast gives a warning that clang does not, or refuses a file that clang accepts. Warnings that only clang
gives are counted.
"""

import argparse
import re
import shlex
import subprocess
import sys
from collections import Counter
from pathlib import Path

# A place, and the warning's name without `-W`; empty if it has none.
Found = tuple[str, int, str]

NAME = r"(?: \[-W([^\]\n]+)\])?"
CLANG_WARNING = re.compile(rf"^(.+?):(\d+):\d+: warning: .*?{NAME}$", re.MULTILINE)
OWN_WARNING = re.compile(rf"^warning: .*?{NAME}\n *--> (.+?):(\d+):", re.MULTILINE)
# abreast shows no more than this many, so later ones cannot be called missing.
MOST_SHOWN = 50


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("abreast", help="the abreast command")
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--clang", default="clang-15")
    parser.add_argument("--options", default="", help="build options for both, such as --options='-I. -DN=4'")
    arguments = parser.parse_args()

    counts: Counter[str] = Counter()
    is_faulty = False
    for file in arguments.files:
        judge = [arguments.clang, "-x", "cl", "-target", "spir64", "-cl-std=CL1.2", "-fsyntax-only"]
        judge += ["-Wno-error=int-conversion", "-fno-caret-diagnostics", *shlex.split(arguments.options), str(file)]
        clang = subprocess.run(judge, capture_output=True, text=True, errors="replace", check=False)
        if clang.returncode != 0:
            counts["files that clang refuses"] += 1
            continue
        command = [arguments.abreast, "build", "-x", "cl", str(file), f"--options={arguments.options}"]
        own = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
        counts["files compared"] += 1
        if own.returncode != 0:
            print(f"{file}: only clang accepts it\n{own.stderr[own.stderr.find('error') :][:600]}")
            is_faulty = True
        theirs: set[Found] = {
            (Path(at).name, int(line), name) for at, line, name in CLANG_WARNING.findall(clang.stderr)
        }
        listed = OWN_WARNING.findall(own.stderr)
        ours: set[Found] = {(Path(at).name, int(line), name) for name, at, line in listed}
        for at, line, name in sorted(ours - theirs):
            print(f"{file}: only abreast warns at {at}:{line} [-W{name}]")
            is_faulty = True
        counts["warnings that both give"] += len(ours & theirs)
        if len(listed) < MOST_SHOWN:
            counts.update(f"warnings that only clang gives: -W{name}" for _, _, name in theirs - ours)
    for what, count in sorted(counts.items()):
        print(f"{count:6} {what}")
    return is_faulty


if __name__ == "__main__":
    sys.exit(main())
