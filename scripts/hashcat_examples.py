#!/usr/bin/env python3
"""Has hashcat recover its own example hashes, on the OpenCL device that the environment selects.

Each run includes hashcat's self-test. Prints a line for each run, and fails if any did not find the password.
"""

import argparse
import base64
import itertools
import json
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ATTACKS = ["words", "rules", "combination", "mask"]


@dataclass
class Example:
    """A hash mode, with the file that holds its example hash."""

    mode: str
    hash_file: bytes
    password: bytes
    kernels: list[str]


def examples() -> dict[str, Example]:
    """Every mode for which hashcat gives a hash and its password."""
    command = ["hashcat", "--example-hashes", "--machine-readable", "--quiet"]
    found = {}
    for mode, info in json.loads(subprocess.run(command, check=True, capture_output=True).stdout).items():
        if info["example_hash_format"] == "N/A" or info["name"] == "STDOUT":
            continue
        text, password = info["example_hash"], info["example_pass"]
        found[mode] = Example(
            mode,
            bytes.fromhex(text) if "binary" in info["example_hash_format"] else f"{text}\n".encode(),
            bytes.fromhex(password[5:-1]) if password.startswith("$HEX[") else password.encode(),
            info.get("kernel_type", ["pure"]),
        )
    return found


def attack_arguments(attack: str, password: bytes, folder: Path) -> list[str]:
    """Sets up an attack that tries the password after a few wrong ones, so that it is not in the first lane."""

    def lines(name: str, entries: list[bytes]) -> str:
        (folder / name).write_bytes(b"".join(entry + b"\n" for entry in entries))
        return str(folder / name)

    def words(name: str, entries: list[bytes]) -> str:
        return lines(name, [entry if entry.isalnum() else b"$HEX[" + entry.hex().encode() + b"]" for entry in entries])

    stem, last = password[:-1], password[-1:]
    endings = [bytes([digit]) for digit in b"12345" if digit != last[0]] + [last]
    stems = [b"9" + stem[1:], stem]
    if attack == "rules":
        # The words have the password's length, because hashcat drops those that are too short for the mode.
        rules = [b"r", b"]["] + [b"]$" + end for end in endings]
        return ["-a0", words("words", [stem + b"_" for stem in stems]), "-r", lines("rules", rules)]
    if attack == "combination":
        return ["-a1", words("stems", stems), words("endings", endings)]
    if attack == "mask":
        firsts = (b"123" + password[:1]).hex()
        mask = "?1" + password[1:-1].hex() + "?2" if stem else "?2"
        return ["-a3", "--hex-charset", "-1", firsts, "-2", b"".join(endings).hex(), mask]
    return ["-a0", words("words", [stem + end for end in endings])]


def recover(example: Example, attack: str, flags: list[str], home: Path, timeout: float) -> str | None:
    """Runs hashcat once, and says what went wrong."""
    hashes, found = home / "hashes", home / "found"
    hashes.write_bytes(example.hash_file)
    found.unlink(missing_ok=True)
    command = ["hashcat", "-m", example.mode, "--quiet", "--potfile-disable", "--restore-disable", "--hwmon-disable"]
    command += ["--logfile-disable", "--deprecated-check-disable", "-o", str(found), "--outfile-format", "3"]
    command += ["--backend-ignore-cuda", "--backend-ignore-hip", "--opencl-device-types", "1,2"]
    command += [*flags, str(hashes), *attack_arguments(attack, example.password, home)]
    environment = os.environ | dict.fromkeys(["HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME"], str(home))
    try:
        run = subprocess.run(
            command, check=False, env=environment, stdin=subprocess.DEVNULL, capture_output=True, timeout=timeout
        )
    except subprocess.TimeoutExpired:
        return f"no result in {timeout:g} s"
    output = (run.stderr + run.stdout).decode(errors="replace").strip()
    if run.returncode != 0 or "self-test failed" in output:
        return f"exit status {run.returncode}\n{output[:2000]}"
    # A few modes write the password in their own way, whatever format is asked for.
    recovered = found.read_bytes() if found.exists() else b""
    spellings = [example.password, base64.b32encode(example.password)]
    is_right = any(spelling in recovered or spelling.hex().encode() in recovered for spelling in spellings)
    return None if is_right else f"it found {recovered!r}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("modes", nargs="*", help="hash modes (default: all)")
    parser.add_argument("--attacks", nargs="+", choices=ATTACKS, default=["words"])
    parser.add_argument(
        "--kernels", nargs="+", choices=["pure", "optimized"], help="default: the first that a mode has"
    )
    parser.add_argument("--widths", nargs="+", default=["1"], help="values of --backend-vector-width")
    parser.add_argument("--cached", action="store_true", help="repeat each run from hashcat's kernel cache")
    parser.add_argument("--timeout", type=float, default=300, help="seconds for each run")
    parser.add_argument("--jobs", type=int, default=1, help="runs at once")
    options = parser.parse_args()

    known = examples()
    if unknown := [mode for mode in options.modes if mode not in known]:
        parser.error(f"hashcat has no example for mode {', '.join(unknown)}")
    plans = [
        (example, kernel, attack, width)
        for example in (known[mode] for mode in options.modes or known)
        for kernel in options.kernels or example.kernels[:1]
        if kernel in example.kernels
        for attack, width in itertools.product(options.attacks, options.widths)
    ]

    def carry_out(plan: tuple[Example, str, str, str]) -> list[bool]:
        example, kernel, attack, width = plan
        flags = ["--backend-vector-width", width] + ["-O"] * (kernel == "optimized")
        successes = []
        with tempfile.TemporaryDirectory() as home:
            for state in ["cold", "cached"][: 1 + options.cached]:
                start = time.monotonic()
                problem = recover(example, attack, flags, Path(home), options.timeout)
                outcome = f"FAILED: {problem}" if problem else f"ok, {time.monotonic() - start:.1f} s"
                print(f"-m {example.mode} {kernel} {attack} width {width} {state}: {outcome}\n", end="", flush=True)
                successes.append(problem is None)
        return successes

    with ThreadPoolExecutor(options.jobs) as pool:
        successes = list(itertools.chain.from_iterable(pool.map(carry_out, plans)))
    print(f"{sum(successes)} of {len(successes)} runs recovered the password")
    return 0 if successes and all(successes) else 1


if __name__ == "__main__":
    sys.exit(main())
