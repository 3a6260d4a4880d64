"""What each job prints: one line of JSON, with its seconds to the first result, those of a later one, and its verdict."""

import json
import time
import timeit
from collections.abc import Callable
from typing import TypeVar

Result = TypeVar("Result")


def run(start: Callable[[], Callable[[], Result]], is_right: Callable[[Result], object], repeats: int) -> None:
    """`start` opens the device, and returns the step that is repeated."""
    began = time.perf_counter()
    step = start()
    result = step()
    first = time.perf_counter() - began
    right = bool(is_right(result))
    print(json.dumps({"first": first, "steady": min(timeit.repeat(step, number=1, repeat=repeats)), "right": right}))
