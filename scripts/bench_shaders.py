#!/usr/bin/env python3
"""Times whole processes of `abreast glslang` and of glslang, with the same flags, and prints a Markdown table.

Each run replaces the last one's output, as in a rebuild. The two programs take turns, so that both meet the same load.
"""

import argparse
import os
import shutil
import statistics
import tempfile
import time
from pathlib import Path

OWN_SHADERS = Path(__file__).resolve().parent.parent / "bench" / "shaders"


def run(command: list[str]) -> tuple[float, float] | None:
    """The milliseconds on the clock and on the CPU, unless the command fails."""
    silence = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
    start = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawn(command[0], command, {}, file_actions=silence), 0)
    elapsed = time.perf_counter() - start
    return None if status else (elapsed * 1e3, (usage.ru_utime + usage.ru_stime) * 1e3)


def measure(programs: list[list[str]], shader: Path, runs: int, folder: str) -> list[list[float]] | None:
    """For each program, its median times on the clock and on the CPU."""
    flags = ["-D", "-V", "-S", shader.suffix[1:], "-e", "main", str(shader)]
    samples: list[list[tuple[float, float]]] = [[] for _ in programs]
    for _ in range(runs + 1):
        for index, program in enumerate(programs):
            times = run([*program, *flags, "-o", f"{folder}/{index}.spv"])
            if times is None:
                return None
            samples[index].append(times)
    # The first run fills the caches.
    return [[statistics.median(column) for column in zip(*own[1:], strict=True)] for own in samples]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shaders", nargs="*", type=Path, help="HLSL files whose extensions are their stages")
    parser.add_argument("--abreast", default="target/release/abreast")
    parser.add_argument("--glslang", default="glslang")
    parser.add_argument("--runs", type=int, default=15)
    arguments = parser.parse_args()
    paths = [shutil.which(name) for name in (arguments.abreast, arguments.glslang)]
    if paths[0] is None or paths[1] is None:
        raise SystemExit("one of the programs is missing; see --abreast and --glslang")

    print("| shader | abreast, ms | glslang, ms | ratio | ratio of CPU time |\n|---|---|---|---|---|")
    ratios = []
    with tempfile.TemporaryDirectory() as folder:
        for shader in arguments.shaders or sorted(OWN_SHADERS.iterdir()):
            medians = measure([[paths[0], "glslang"], [paths[1]]], shader, arguments.runs, folder)
            if medians is None:
                print(f"| {shader.name} | one of the programs refuses it | | | |")
                continue
            (ours, our_cpu), (theirs, their_cpu) = medians
            ratios.append((theirs / ours, their_cpu / our_cpu))
            print(f"| {shader.name} | {ours:.2f} | {theirs:.1f} | {ratios[-1][0]:.1f} | {ratios[-1][1]:.1f} |")
    if not ratios:
        raise SystemExit("no shader was compiled by both")
    clock, cpu = (statistics.geometric_mean(column) for column in zip(*ratios, strict=True))
    print(f"| geometric mean of {len(ratios)} | | | {clock:.1f} | {cpu:.1f} |")


if __name__ == "__main__":
    main()
