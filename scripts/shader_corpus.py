#!/usr/bin/env python3
"""Compiles a list of shaders to SPIR-V, judges each result with spirv-val, and prints those that are not valid.

Each line of the list is a path within the folder, a profile, an entry point and dxc's flags, separated by tabs. A line
that starts with `#` is a comment. The exit status is 1 if any shader gave invalid SPIR-V or crashed the compiler.
"""

import argparse
import collections
import shlex
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

STAGES = {
    "vs": "vert",
    "hs": "tesc",
    "ds": "tese",
    "gs": "geom",
    "ps": "frag",
    "cs": "comp",
    "as": "task",
    "ms": "mesh",
}
GLSLANG_FLAGS = {"-Gec": "--hlsl-dx9-compatible", "-enable-16bit-types": "--hlsl-enable-16bit-types"}
VALIDATE = ["spirv-val", "--target-env", "vulkan1.3", "--scalar-block-layout"]


@dataclass
class Row:
    path: str
    profile: str
    entry: str
    flags: list[str]

    def command(self, tool: str) -> list[str]:
        """The tool's arguments, up to the name of the output."""
        if tool == "dxc":
            entry = ["-E", self.entry] if self.entry else []
            return ["dxc", "-spirv", "-T", self.profile, *entry, *self.flags, self.path, "-Fo"]
        shared = [flag for flag in self.flags if flag.startswith(("-D", "-I"))]
        translated = [GLSLANG_FLAGS[flag] for flag in self.flags if flag in GLSLANG_FLAGS]
        stage = STAGES[self.profile[:2]]
        return ["glslang", "-D", "-V", "-S", stage, "-e", self.entry, *shared, *translated, self.path, "-o"]


def read(listing: Path) -> list[Row]:
    lines = [line.split("\t") for line in listing.read_text().splitlines() if line and not line.startswith("#")]
    return [Row(path, profile, entry, shlex.split(" ".join(flags))) for path, profile, entry, *flags in lines]


def first_error(output: bytes) -> str:
    lines = output.decode(errors="replace").splitlines()
    start = next((index for index, line in enumerate(lines) if "error" in line), 0)
    return " ".join(line.strip() for line in lines[start : start + 2])


def judge(command: list[str], folder: Path, output: Path) -> tuple[str, str]:
    """What came of one shader, and why."""
    compiled = subprocess.run([*command, output], cwd=folder, capture_output=True, timeout=120, check=False)
    if compiled.returncode != 0:
        return "refused" if compiled.returncode in (1, 2) else "crashed", first_error(compiled.stderr)
    judged = subprocess.run([*VALIDATE, output], capture_output=True, check=False)
    return "invalid" if judged.returncode else "valid", first_error(judged.stderr)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("list", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--tool", choices=["dxc", "glslang"], default="dxc", help="whose command line is used")
    parser.add_argument("--abreast", default="abreast", help="the program, by its name or its absolute path")
    arguments = parser.parse_args()
    counts: collections.Counter[str] = collections.Counter()
    with tempfile.TemporaryDirectory() as scratch:
        for row in read(arguments.list):
            command = [arguments.abreast, *row.command(arguments.tool)]
            outcome, reason = judge(command, arguments.folder, Path(scratch, "shader.spv"))
            counts[outcome] += 1
            if outcome != "valid":
                print(outcome, row.path, row.entry, reason, sep="\t")
    print(f"{counts['valid']} of {counts.total()} are valid; {counts['refused']} were refused")
    return int(counts["invalid"] + counts["crashed"] > 0)


if __name__ == "__main__":
    sys.exit(main())
