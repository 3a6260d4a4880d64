#!/usr/bin/env python3
"""Runs packaged programs on abreast's driver and on a peer, and then native code beside three benchmarks.

The programs are installed from PyPI into an environment of their own. A job is a Python file that prints what
`bench/programs/job.py` describes. The anchors need a C compiler and Debian's `libclblast1`.
"""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path
from statistics import geometric_mean
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
PROGRAMS = ROOT / "bench/programs"
# No program may keep compiled kernels, and each takes the CPU.
SETTINGS = {
    "CACHELEVEL": "0",
    "LOOPY_NO_CACHE": "1",
    "OPENCV_OPENCL_CACHE_ENABLE": "0",
    "OPENCV_OPENCL_DEVICE": ":CPU:0",
    "POCL_KERNEL_CACHE": "0",
    "PYOPENCL_NO_CACHE": "1",
    "PYTHONDONTWRITEBYTECODE": "1",
}
ROUNDS = 2


def output(command: list[Any], settings: dict[str, str]) -> str:
    return subprocess.run(command, env=os.environ | settings, check=True, stdout=subprocess.PIPE, text=True).stdout


def install() -> Path:
    folder = ROOT / os.environ.get("CARGO_TARGET_DIR", "target") / "programs"
    output([sys.executable, "-m", "venv", folder], {})
    output([folder / "bin/pip", "install", "--quiet", "--requirement", PROGRAMS / "requirements.txt"], {})
    return folder / "bin/python"


def compare(python: Path, jobs: list[Path], drivers: list[dict[str, str]]) -> None:
    print("| job | first, s | peer | x | steady, ms | peer | x |\n|---|--:|--:|--:|--:|--:|--:|")
    ratios = []
    for job in jobs:
        runs = [json.loads(output([python, job], SETTINGS | driver).splitlines()[-1]) for driver in drivers * ROUNDS]
        if not all(run["right"] for run in runs):
            sys.exit(f"{job.name} gave a wrong result: {runs}")
        first, steady = ([min(run[key] for run in runs[side::2]) for side in (0, 1)] for key in ("first", "steady"))
        ratios.append((first[1] / first[0], steady[1] / steady[0]))
        cells = [*first, ratios[-1][0], steady[0] * 1e3, steady[1] * 1e3, ratios[-1][1]]
        print(f"| {job.stem} | " + " | ".join(f"{cell:.3g}" for cell in cells) + " |", flush=True)
    print("| geometric mean | | | {:.3g} | | | {:.3g} |".format(*map(geometric_mean, zip(*ratios))))


def anchors(python: Path, bench: Path, ours: dict[str, str]) -> None:
    print("\n| work | abreast, ms | native, ms | times slower |\n|---|--:|--:|--:|")
    for name, native in json.loads(output([python, PROGRAMS / "native/anchors.py"], {})).items():
        if name == "gemm":
            time = float(output([bench, "--gemm", "1024"], ours).split()[1]) * 1e3
        else:
            table = output([bench, name, "--time=1000"], {})
            row = next(line for line in table.splitlines() if line.startswith(f"| {name} "))
            time = float(row.split("|")[4])
        print(f"| {name} | {time:.3g} | {native * 1e3:.3g} | {time / native / 1e3:.2g} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("built", type=Path, help="the folder of a release build")
    parser.add_argument("peer", type=Path, help="a prefix that holds etc/OpenCL/vendors and lib")
    parser.add_argument("jobs", type=Path, nargs="*", default=sorted(PROGRAMS.glob("*_*.py")))
    parser.add_argument("--python", type=Path, help="an interpreter that has the programs already")
    options = parser.parse_args()
    python = options.python or install()
    ours = {"OCL_ICD_VENDORS": str(options.built.resolve() / "libabreast_opencl.so")}
    peer = {"OCL_ICD_VENDORS": f"{options.peer}/etc/OpenCL/vendors", "LD_LIBRARY_PATH": f"{options.peer}/lib"}
    compare(python, options.jobs, [ours, peer])
    anchors(python, options.built / "abreast-bench", ours)


if __name__ == "__main__":
    main()
