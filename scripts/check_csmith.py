#!/usr/bin/env python3
"""Runs Csmith's random C programs as kernels, and compares their checksums with those from gcc.

Csmith's programs are free of undefined behaviour whatever their integers hold. So each work-item starts from other
values, and the lanes of a gang part ways. Needs the Debian packages csmith, libcsmith-dev and gcc.
"""

import argparse
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

INCLUDE = "/usr/include/csmith"
# OpenCL C has no bit-fields. These sizes give programs of about 25 KB; Csmith takes 20 times as long over its default.
CSMITH = shlex.split(
    "csmith --concise --no-argc --no-bitfields"
    " --max-funcs 5 --max-block-depth 3 --max-expr-complexity 6 --max-array-len-per-dim 4"
)
# One full gang of eight, and part of another.
WORK_ITEMS = 11
GANG_WIDTHS = [4, 8, 16]
# A work-item that takes more loop iterations and jumps than this is taken to be endless.
MOST_STEPS = 20_000
TIMEOUT = 120

PRELUDE = """
typedef signed char int8_t; typedef unsigned char uint8_t; typedef short int16_t; typedef unsigned short uint16_t;
typedef int int32_t; typedef unsigned uint32_t; typedef long int64_t; typedef unsigned long uint64_t;
#define STATIC static
#define FUNC_NAME(name) safe_##name
#define UNDEFINED(value) (value)
#define UNSAFE_FLOAT
#define LOG_INDEX
#define LOG_EXEC
#include "safe_math.h"
#define transparent_crc(value, ...) (sum = (sum ^ (uint64_t)(value)) * 0x9e3779b97f4a7c15UL, sum ^= sum >> 29)
"""
LIMITS = "".join(
    f"#define INT{bits}_MAX {2 ** (bits - 1) - 1}\n#define INT{bits}_MIN (-INT{bits}_MAX - 1)\n"
    f"#define UINT{bits}_MAX {2**bits - 1}{'U' * (bits >= 32)}\n"
    for bits in (8, 16, 32, 64)
)
KERNEL = """
#include "program.h"
kernel void test(global const uint *salts, global ulong *sums) {
    sums[get_global_id(0)] = checksum(salts[get_global_id(0)]);
}
"""
HOST = f"""
#include <limits.h>
#include <setjmp.h>
#include <stdio.h>
static jmp_buf give_up;
static int steps;
#define STEP if (++steps > {MOST_STEPS}) longjmp(give_up, 1); else
#define for(...) for (__VA_ARGS__) STEP
#define goto STEP goto
#include "program.h"
#undef for
int main(void) {{
    for (volatile unsigned salt = 0; salt < {WORK_ITEMS}; salt++)
        if (steps = 0, !setjmp(give_up)) printf("%u %lu\\n", salt, checksum(salt));
}}
"""

GLOBAL = re.compile(r"^static ([^=(\n]*?)\b(g_\d+)([^=\n]*) = (.*);.*\n", re.MULTILINE)
INTEGER = re.compile(r"(const |volatile )*u?int\d+_t ")


def without_globals(program: str) -> str:
    """Makes `main` a function `checksum(salt)` that owns the variables, which the others reach through pointers."""
    variables = GLOBAL.findall(program)
    program = GLOBAL.sub("", program).replace("static long __undefined;", "").replace('#include "csmith.h"', "")
    first_function = program.rindex("\n", 0, program.index("func_1("))
    types, rest = program[:first_function], program[first_function:]
    functions, main = rest.split("int main (void)")

    pointers = "".join(f"    {before}(*{name}){after};\n" for before, name, after, _ in variables)
    definitions = ""
    for index, (before, name, after, value) in enumerate(variables):
        if INTEGER.fullmatch(before) and not after:
            # Salt 0 gives Csmith's own program. Each other one changes every third integer.
            value = f"({value}) ^ ((salt + {index}) % 3 ? 0 : salt)"
        definitions += f"    {before}{name}{after} = {value};\n"
    addresses = "".join(f", &{name}" for _, name, _, _ in variables)

    functions = re.sub(r"\bg_\d+", r"(*G->\g<0>)", functions)
    functions = re.sub(r"(?m)^(static .*?func_\d+\()", r"\1const struct Globals *G,", functions).replace(",void)", ")")
    functions = re.sub(r"func_\d+\((?!const struct Globals)", r"\g<0>G,", functions).replace("(G,)", "(G)")
    hashing = main[main.index("func_1();") + len("func_1();") : main.index("platform_main_end")]
    hashing = re.sub(r"if \(print_hash_value\).*", "", hashing)
    return f"""{LIMITS}{PRELUDE}{types}
struct Globals {{
    int first;
{pointers}}};
{functions}
static uint64_t checksum(uint32_t salt) {{
{definitions}    const struct Globals globals = {{0{addresses}}};
    uint64_t sum = 0;
    int i, j, k;
    func_1(&globals);
{hashing}return sum;
}}
"""


@dataclass
class Outcome:
    """What came of one program."""

    verdict: str
    work_items: int = 0
    distinct_sums: int = 0
    report: str = ""


def run(command: list[str], folder: Path) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=TIMEOUT, check=False)
    except subprocess.TimeoutExpired:
        return subprocess.CompletedProcess(command, 124, "", f"it ran for over {TIMEOUT} seconds")


def output(command: list[str], folder: Path) -> str:
    """What an outside program prints. It must not fail."""
    result = run(command, folder)
    if result.returncode != 0:
        raise RuntimeError(f"{shlex.join(command)} gave status {result.returncode}:\n{result.stderr}")
    return result.stdout


def check(seed: int, abreast: Path, folder: Path) -> Outcome:
    (folder / "program.h").write_text(without_globals(output([*CSMITH, "--seed", str(seed)], folder)))
    (folder / "host.c").write_text(HOST)
    (folder / "kernel.cl").write_text(KERNEL)
    output(["gcc", "-w", "-pipe", "-fsigned-char", "-I", INCLUDE, "host.c", "-o", "host"], folder)
    host = run(["./host"], folder)
    if host.returncode != 0:
        return Outcome("skipped, since gcc's build crashes")
    sums = dict(line.split() for line in host.stdout.splitlines())
    if not sums:
        return Outcome("skipped, since no work-item ends")

    launch = [str(abreast), "run", "kernel.cl", "-I", INCLUDE, "--options=-w", "--print=sums", f"--global={len(sums)}"]
    launch += [f"--arg=salts={','.join(sums)}", f"--arg=sums=zeros:{len(sums)}"]
    width = GANG_WIDTHS[seed % len(GANG_WIDTHS)]
    for device in (["--device=interp", "-O0"], ["--device=cpu", f"--gang-width={width}"]):
        result = run(launch + device, folder)
        if result.returncode != 0 or result.stdout.split() != list(sums.values()):
            expected = " ".join(sums.values())
            report = f"{shlex.join(launch + device)}\nexpected {expected}\n     got {result.stdout}{result.stderr}"
            return Outcome("FAILED", report=report)
    return Outcome("agree", len(sums), len(set(sums.values())))


def check_and_keep(seed: int, abreast: Path, failures: Path) -> Outcome:
    """Checks one seed, and keeps its files if it fails."""
    with tempfile.TemporaryDirectory() as name:
        outcome = check(seed, abreast, Path(name))
        if outcome.report:
            kept = failures / str(seed)
            kept.mkdir(parents=True, exist_ok=True)
            for file in ("program.h", "host.c", "kernel.cl"):
                (kept / file).write_text((Path(name) / file).read_text())
            print(f"seed {seed}: cd {kept} && {outcome.report}", flush=True)
        return outcome


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("abreast", type=Path, help="the abreast command")
    parser.add_argument("--first", type=int, default=1, help="the first seed")
    parser.add_argument("--count", type=int, default=2000, help="how many programs to compare, besides skipped ones")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--failures", type=Path, default=Path("target/csmith"), help="where failures are kept")
    options = parser.parse_args()

    abreast = options.abreast.resolve()
    outcomes: list[Outcome] = []
    with ThreadPoolExecutor(options.jobs) as pool:
        while missing := options.count - sum(not outcome.verdict.startswith("skipped") for outcome in outcomes):
            first = options.first + len(outcomes)
            seeds = range(first, first + missing)
            outcomes += pool.map(lambda seed: check_and_keep(seed, abreast, options.failures), seeds)

    print(f"Csmith, seeds {options.first} to {options.first + len(outcomes) - 1}:")
    for verdict, count in Counter(outcome.verdict for outcome in outcomes).most_common():
        print(f"{count:8} {verdict}")
    work_items = sum(outcome.work_items for outcome in outcomes)
    distinct = sum(outcome.distinct_sums for outcome in outcomes)
    print(f"Those that agree ran {work_items} work-items on each device, with {distinct} different checksums.")
    return any(outcome.report for outcome in outcomes)


if __name__ == "__main__":
    sys.exit(main())
