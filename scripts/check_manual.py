#!/usr/bin/env python3
"""Runs the commands that the README and the manual show, with the programs in a build folder such as target/debug.

A command is a line of an indented block that starts with a program, a path or a variable's assignment. It runs in a
scratch folder that looks like the checkout. The lines after it are part of what it prints. It must succeed, unless
they start with `error`. A command that cannot run here is listed below with the reason, and is printed as such.
"""

import functools
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent

NOT_RUN = {
    r"^scripts/test$": "it is what runs this",
    r"^cargo (build|install|test|doc)|^\S+ cargo test": "it is Cargo's own work, and needs minutes or a card",
    r"^scripts/package|^pip install|apt install": "it needs a release build; scripts/check-package installs both packages",
    r"^scripts/install-shaderc|^cc engine\.c": "it installs a release build; the tests of abreast-shaderc do both steps",
    r"^scripts/bench_(audit|programs|shaders)": "it needs a release build, and a peer to compare with",
    r"^scripts/(shader_corpus|compare_warnings)": "it needs the sources of another project",
    r"^scripts/fuzz": "it needs a build of its own; the tests of abreast-fuzz run each target",
    r"--device cuda|ABREAST_DEVICE=cuda|check_card_math|/cards/": "it needs an NVIDIA card",
    r"--peer |--oclgrind |abreast-accuracy -- speed": "it needs a peer to compare with, and takes minutes",
    r"perf (record|report)": "it needs perf and the reader's program; the command's tests read the map",
    r"^scripts/check_csmith": "scripts/test runs it itself",
    r"abreast-scale": "it takes minutes",
}

# What stands in for the reader's own files and choices, and for a release build.
REPLACED = {
    r"^cargo run (?:--release )?(?:-p|--bin) (\S+) -- ": r"\1 ",
    r"^sudo (abreast-audit .*)/etc/shadow": r"\1shadow",
    r"--count [12]0000": "--count 3",
    r"\[FUNCTION\.\.\.\] .*": "sin --count 100",
}

# The password is Winter1, which best64.rule makes from the word.
FILES = {
    "words.txt": "Winter\n",
    "shadow": "ann:$6$salt$TY9y.fjksf01U7cd0MEFTDJqrKw4Kw5FtxreGptF9K2t9LqG8sUF/B8fJiDfPd2lOhD7gw1Q/Hb0FQ2vcWx9n.:20000:0:99999:7:::\n",
}


@dataclass
class Command:
    place: str
    text: str
    shown: list[str] = field(default_factory=list)


def is_command(line: str) -> bool:
    word = line.split(" ")[0]
    return bool(re.match(r"abreast(?!:)|sudo$|[A-Z_]+=|[\w.]+/\w", word) or shutil.which(word))


def commands(page: Path) -> Iterator[Command]:
    for block in re.finditer(r"(?<=\n\n)(?:    .*\n)+", text := page.read_text()):
        place = f"{page.relative_to(CHECKOUT)}:{text.count(chr(10), 0, block.start()) + 1}"
        found: list[Command] = []
        for line in re.sub(r"\\\n +", "", block[0]).splitlines():
            if is_command(line[4:]):
                found.append(Command(place, line[4:]))
            elif found:
                found[-1].shown.append(line.strip())
        yield from found


@functools.cache
def default_program() -> str:
    """What `cargo run` runs, which it knows only if exactly one package names a default."""
    metadata = subprocess.check_output(["cargo", "metadata", "--no-deps", "--format-version", "1"], cwd=CHECKOUT)
    [name] = [package["default_run"] for package in json.loads(metadata)["packages"] if package["default_run"]]
    return str(name)


def problem(command: Command, folder: Path, environment: dict[str, str]) -> str | None:
    text = command.text.replace("cargo run --release -- ", f"{default_program()} ")
    for pattern, replacement in REPLACED.items():
        text = re.sub(pattern, replacement, text)
    run = subprocess.run(
        ["bash", "-c", text], cwd=folder, env=environment, capture_output=True, timeout=600, check=False
    )
    printed = (run.stdout + run.stderr).decode(errors="replace")
    if run.returncode != int(any(line.startswith("error") for line in command.shown)):
        return f"the exit status is {run.returncode}\n{printed}"
    # With other files a command prints other lines.
    missing = [line for line in command.shown if line not in printed and not command.text.startswith("sudo")]
    return f"it does not print `{missing[0]}`\n{printed}" if missing else None


def furnish(folder: Path, programs: Path) -> dict[str, str]:
    """Fills the scratch folder, and gives the environment for commands in it."""
    for name in ["examples", "docs", "bench", "scripts"]:
        shutil.copytree(CHECKOUT / name, folder / name, ignore=shutil.ignore_patterns("target"))
    for name in ["target", "bin"]:
        (folder / name).mkdir()
    (folder / "target/release").symlink_to(programs)
    shutil.copy("/usr/share/hashcat/rules/best64.rule", folder)
    for name, text in FILES.items():
        (folder / name).write_text(text)
    kept = {name: value for name, value in os.environ.items() if not name.startswith("ABREAST_")}
    return kept | {"HOME": str(folder), "PATH": f"{programs}:{os.environ['PATH']}"}


def main() -> int:
    pages = [CHECKOUT / "README.md", CHECKOUT / "CONTRIBUTING.md", *sorted(CHECKOUT.glob("docs/*/*.md"))]
    passed = failed = 0
    with tempfile.TemporaryDirectory() as scratch:
        environment = furnish(Path(scratch), Path(sys.argv[1]).resolve())
        for command in (command for page in pages for command in commands(page)):
            if reason := next((why for pattern, why in NOT_RUN.items() if re.search(pattern, command.text)), None):
                print(f"{command.place}: NOT RUN, as {reason}: {command.text}")
            elif what := problem(command, Path(scratch), environment):
                print(f"{command.place}: FAILED: {command.text}\n{what}")
                failed += 1
            else:
                passed += 1
    print(f"{passed} commands of the manual work, and {failed} fail")
    return int(failed > 0 or passed == 0)


if __name__ == "__main__":
    sys.exit(main())
