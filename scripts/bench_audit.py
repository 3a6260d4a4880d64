#!/usr/bin/env python3
"""Measures abreast-audit beside John the Ripper's jumbo build, for each scheme, and prints a Markdown table.

Both get the same hashes and words, none of which match, and are timed from start to end. Needs `mkpasswd`.
"""

import argparse
import json
import subprocess
import tempfile
import time
from pathlib import Path

# Each scheme's options for mkpasswd, and John's format. John leaves yescrypt to libcrypt.
SCHEMES = {
    "md5crypt": ([], "md5crypt"),
    "sha256crypt": (["--salt=saltsalt"], "sha256crypt"),
    "sha512crypt": (["--salt=saltsalt"], "sha512crypt"),
    "bcrypt": (["--rounds=5"], "bcrypt"),
    "yescrypt": ([], "crypt"),
}
# Every list is a multiple of this, so that neither program ends on a part of a SIMD batch.
KERNEL_WORDS = 6144
HOST_WORDS = 96


def timed(command: list[str]) -> tuple[float, str]:
    start = time.perf_counter()
    done = subprocess.run(command, check=True, capture_output=True, text=True)
    return time.perf_counter() - start, done.stdout


def write_words(path: Path, count: int) -> None:
    path.write_text("".join(f"{number:08}\n" for number in range(count)))


def measure(scheme: str, audit: str, john: str, seconds: float, folder: Path) -> str:
    options, john_format = SCHEMES[scheme]
    hashes, words = folder / "hashes", folder / "words"
    hashes.write_text(timed(["mkpasswd", f"--method={scheme}", *options, "not in the list"])[1])
    ours = [audit, "check", str(hashes), str(words), "--json"]
    theirs = [john, f"--format={john_format}", f"--wordlist={words}", f"--session={folder}/john", "--no-log"]

    # A short run tells how many words fill the time.
    step = HOST_WORDS if scheme in ("bcrypt", "yescrypt") else KERNEL_WORDS
    write_words(words, step * (16 if scheme == "md5crypt" else 1))
    rate = json.loads(timed(ours)[1])["schemes"][0]["hashes_per_second"]
    count = max(1, round(rate * seconds / step)) * step
    write_words(words, count)

    our_time, report = timed(ours)
    their_time, loaded = timed([*theirs, f"--pot={folder}/john.pot", str(hashes)])
    if json.loads(report)["summary"]["candidates"] != count or "Loaded 1 password hash" not in loaded:
        raise SystemExit(f"{scheme}: a program did not try the words:\n{report}\n{loaded}")
    rates = f"{count / our_time:,.0f} | {count / their_time:,.0f}"
    return f"| {scheme} | {count:,} | {rates} | {their_time / our_time:.2f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--audit", default="target/release/abreast-audit")
    parser.add_argument("--john", default="john")
    parser.add_argument("--seconds", type=float, default=4, help="about how long each run of abreast-audit takes")
    arguments = parser.parse_args()
    print("| scheme | words | abreast-audit | John the Ripper | ratio |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for scheme in SCHEMES:
            print(measure(scheme, arguments.audit, arguments.john, arguments.seconds, Path(folder)), flush=True)


if __name__ == "__main__":
    main()
