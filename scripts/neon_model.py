#!/usr/bin/env python3
"""Estimates the speed of our NEON code beside clang's, with no ARM hardware.

Each benchmark kernel runs under qemu twice: through an ARM build of `abreast`, and as the body of a loop that clang
compiles with -O3. qemu lists the instructions that each executes, and llvm-mca models the cycles of samples of them.
"""

import argparse
import math
import os
import re
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

QEMU = ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", "-cpu", "neoverse-n1"]
MODEL = "neoverse-n2"
# A launch grows until clang's code takes this many instructions, so that starting it counts for little.
FEWEST_INSTRUCTIONS = 100_000
# A trace with more blocks takes too long to follow.
MOST_BLOCKS = 1_000_000
SAMPLES, SAMPLE_LENGTH = 8, 1500
CLANG_CODE = range(0x10000000, 0x10100000)
TYPES = {"uchar": "u1", "int": "i4", "uint": "u4", "ulong": "u8", "float": "f4", "double": "f8"}

# The built-in functions that are an instruction or two. A kernel that needs another would compare libraries.
BUILT_INS = """
#define kernel static __attribute__((always_inline))
#define get_global_id(d) ((d) == 0 ? id_x : (d) == 1 ? id_y : id_z)
#define get_global_size(d) ((size_t)((d) == 0 ? SIZE_X : (d) == 1 ? SIZE_Y : SIZE_Z))
#define min __builtin_elementwise_min
#define max __builtin_elementwise_max
#define fmin __builtin_elementwise_min
#define fmax __builtin_elementwise_max
#define fabs __builtin_elementwise_abs
#define abs __builtin_elementwise_abs
#define floor __builtin_elementwise_floor
#define clamp(x, low, high) min(max(x, low), high)
#define sqrt(x) _Generic((x), float: __builtin_sqrtf(x), double: __builtin_sqrt(x))
#define rsqrt(x) (1 / sqrt(x))
#define mad(a, b, c) ((a) * (b) + (c))
#define dot inner
static __attribute__((overloadable)) float inner(float3 a, float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static __attribute__((overloadable)) float inner(float4 a, float4 b) { return inner(a.xyz, b.xyz) + a.w * b.w; }
"""

MAIN = """
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>
void run();
int main(int count, char **paths) {
    void *b[8] = {0};
    for (int i = 1; i < count; i++) {
        int file = open(paths[i], O_RDONLY);
        b[i - 1] = mmap(0, lseek(file, 0, SEEK_END), PROT_READ | PROT_WRITE, MAP_PRIVATE, file, 0);
    }
    run(b[0], b[1], b[2], b[3], b[4], b[5], b[6], b[7]);
}
"""


class LeftOut(Exception):
    """Why a kernel is not compared."""


@dataclass
class Case:
    """A benchmark kernel, whose buffers have been written to files."""

    path: Path
    size: list[int]
    # Each argument's name, and its number or its file.
    arguments: dict[str, str | Path]

    def buffers(self) -> dict[str, Path]:
        return {name: value for name, value in self.arguments.items() if isinstance(value, Path)}


def number(text: str) -> int:
    return sum(math.prod(map(int, term.split("*"))) for term in text.split("+"))


def output(*command: str | Path, text: str | None = None) -> str:
    return subprocess.run(command, input=text, text=True, check=True, capture_output=True).stdout


def read_case(path: Path, folder: Path) -> Case:
    text = path.read_text()
    if re.search(r"\b(barrier|atomic_\w+|read_image\w+|get_(local|group|num)_\w+)\(", text):
        raise LeftOut("its work-items are not a plain loop")
    if "get_global_id" not in text:
        raise LeftOut("it has no work-items")
    (size,) = re.findall(r"^// global: (.*)", text, re.MULTILINE)
    case = Case(path, [*map(number, size.split(",")), 1, 1][:3], {})
    for name, kind, count, fill in re.findall(r"^// (?:arg|out): (\w+) (\w+)(?:\[(.*)\])? (.*)", text, re.MULTILINE):
        if not count:
            case.arguments[name] = fill
            continue
        way, *limits = fill.split()
        low, high = map(float, limits or (0, 0))
        values = np.random.default_rng(len(case.arguments)).uniform(low, high, number(count))
        values = values if kind in ("float", "double") else np.floor(values)
        case.arguments[name] = file = folder / f"{name}.bin"
        (np.cumsum(values) - values if way == "sums" else values).astype(TYPES[kind]).tofile(file)
    return case


def trace(command: list[str], code: range) -> list[str]:
    """The words of the instructions that a command executes within a range of addresses."""
    log = ["-d", "in_asm,exec,nochain", "-dfilter", f"{code.start:#x}+{len(code):#x}"]
    blocks: dict[int, list[str]] = {}
    block: list[str] = []
    executed: list[list[str]] = []
    with subprocess.Popen([*QEMU, *log, *command], stderr=subprocess.PIPE, text=True) as process:
        for line in process.stderr or ():
            if line.startswith("Trace"):
                executed.append(blocks[int(line.split("/")[1], 16)])
            elif line.startswith("IN:"):
                block = []
            elif line.startswith("0x"):
                address, word = line.split()[:2]
                if not block:
                    blocks[int(address.rstrip(":"), 16)] = block
                block.append(word)
            if len(executed) > MOST_BLOCKS:
                process.kill()
                raise LeftOut("even its smallest launch is too long to trace")
    if process.returncode != 0 or not executed:
        raise RuntimeError(f"nothing was traced of {command}")
    return [word for block in executed for word in block]


def trace_clang(case: Case, size: list[int], folder: Path) -> list[str]:
    """Its numbers and sizes are constants, and its buffers do not overlap: abreast knows as much of a launch."""
    text = case.path.read_text()
    (name,) = re.findall(r"kernel void (\w+)\(", text)
    parameters = ", ".join(f"global void *restrict {buffer}" for buffer in case.buffers())
    values = ", ".join(name if isinstance(value, Path) else value for name, value in case.arguments.items())
    loops = "".join(f"for (size_t id_{a} = 0; id_{a} < SIZE_{a.upper()}; id_{a}++)\n" for a in "zyx")
    body = text.replace(f"kernel void {name}(", f"kernel void {name}(size_t id_x, size_t id_y, size_t id_z, ")
    source = f"{BUILT_INS}{body}\nvoid run({parameters}) {{ {loops}{name}(id_x, id_y, id_z, {values}); }}"
    sizes = [f"-DSIZE_{axis}={length}" for axis, length in zip("XYZ", size, strict=True)]
    kernel, program = folder / "kernel.o", folder / "program"
    options = ["--target=aarch64-linux-gnu", "-O3", f"-mtune={MODEL}", "-fno-builtin", "-x", "cl", "-c", *sizes]
    try:
        output("clang-15", *options, "-o", kernel, "-", text=source)
    except subprocess.CalledProcessError as error:
        raise LeftOut(re.findall("error: (.*)", error.stderr)[0]) from error
    if output("aarch64-linux-gnu-nm", "--undefined-only", kernel):
        raise LeftOut("it calls the library")
    output("aarch64-linux-gnu-objcopy", "--rename-section", ".text=.kernel", kernel)
    place = f"-Wl,--section-start=.kernel={CLANG_CODE.start:#x}"
    output("aarch64-linux-gnu-gcc", "-no-pie", place, "-o", program, kernel, "-x", "c", "-", text=MAIN)
    return trace([str(program), *map(str, case.buffers().values())], CLANG_CODE)


def trace_abreast(abreast: Path, case: Case, size: list[int]) -> list[str]:
    """A first run finds where the code is. qemu lays out memory alike in each."""
    command = [str(abreast), "run", str(case.path), "--global", ",".join(map(str, size))]
    command += [f"--arg={name}={'@' * isinstance(value, Path)}{value}" for name, value in case.arguments.items()]
    with subprocess.Popen([*QEMU, "-E", "ABREAST_PERF_MAP=1", *command]) as process:
        perf_map = Path(f"/tmp/perf-{process.pid}.map")
    functions = perf_map.read_text().splitlines()
    perf_map.unlink()
    if sum("<trampoline>" in function for function in functions) != 1:
        raise RuntimeError(f"{case.path} was not compiled exactly once")
    (start, _), (last, length) = ([int(word, 16) for word in functions[at].split()[:2]] for at in (0, -1))
    return trace(command, range(start, last + length))


def cycles(words: list[str]) -> float:
    """The model takes every branch as predicted, and every load as a hit in the first cache."""
    machine = ["-mattr=+lse", f"-mcpu={MODEL}"]
    rates = []
    for start in np.linspace(0, max(len(words) - SAMPLE_LENGTH, 0), SAMPLES + 2)[1:-1].astype(int):
        sample = words[start : start + SAMPLE_LENGTH]
        listed = " ".join(f"{byte:#x}" for word in sample for byte in bytes.fromhex(word)[::-1])
        assembly = output("llvm-mc-15", "-triple=aarch64", *machine, "--disassemble", text=listed)
        # The callee's instructions follow a call, which the model would otherwise price at 100 cycles.
        assembly = re.sub(r"\tbl(r?)\t", r"\tb\1\t", assembly)
        views = ["-iterations=1", "-instruction-info=0", "-resource-pressure=0"]
        report = output("llvm-mca-15", "-mtriple=aarch64", *machine, *views, text=assembly)
        rates += [int(total) / len(sample) for total in re.findall(r"Total Cycles: +(\d+)", report)]
    return statistics.mean(rates) * len(words)


def compare(abreast: Path, path: Path, folder: Path) -> tuple[float, float]:
    """Our instructions over clang's, and our cycles over clang's, for the first work-items of the launch."""
    case = read_case(path, folder)
    items = 64
    while True:
        size: list[int] = []
        for length in case.size:
            size.append(min(length, max(items // math.prod(size), 1)))
        theirs = trace_clang(case, size, folder)
        if len(theirs) >= FEWEST_INSTRUCTIONS or size == case.size:
            break
        items *= 4
    ours = trace_abreast(abreast, case, size)
    return len(ours) / len(theirs), cycles(ours) / cycles(theirs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("abreast", type=Path, help="a build for aarch64-unknown-linux-gnu")
    parser.add_argument("kernels", type=Path, nargs="*", help="the default is all of bench/kernels")
    parser.add_argument("--limit", type=float, default=1.2, help="fail if a geometric mean is above this")
    options = parser.parse_args()
    os.environ["ABREAST_THREADS"] = "1"
    ratios = []
    print(f"{'ours / clang':24}instructions  cycles")
    for path in options.kernels or sorted((Path(__file__).parent.parent / "bench/kernels").glob("*.cl")):
        with tempfile.TemporaryDirectory() as folder:
            try:
                ratios.append(compare(options.abreast, path, Path(folder)))
                print(f"{path.stem:24}{ratios[-1][0]:12.2f}{ratios[-1][1]:8.2f}", flush=True)
            except LeftOut as reason:
                print(f"{path.stem:24}left out: {reason}", flush=True)
    means = [statistics.geometric_mean(column) for column in zip(*ratios, strict=True)]
    print(f"{f'geometric mean of {len(ratios)}':24}{means[0]:12.2f}{means[1]:8.2f}")
    sys.exit(max(means) > options.limit)


if __name__ == "__main__":
    main()
