"""tinygrad runs three feed-forward layers with normalisation, and a softmax."""

from collections.abc import Callable
from typing import Any

import job
import numpy as np
from tinygrad import Tensor, TinyJit

RANDOM = np.random.default_rng(0)
BATCH = RANDOM.normal(size=(256, 384)).astype(np.float32)
LAYERS = RANDOM.normal(0, 0.05, (3, 384, 384)).astype(np.float32)


def start() -> Callable[[], Any]:
    batch, layers = Tensor(BATCH, device="CL").realize(), [Tensor(it, device="CL").realize() for it in LAYERS]

    def infer() -> Any:
        x = batch
        for layer in layers:
            x = x + (x.layernorm() @ layer).relu()
        return x.softmax().realize()

    compiled = TinyJit(infer)
    return lambda: compiled().numpy()


def is_right(got: Any) -> bool:
    x = BATCH.astype(float)
    for layer in LAYERS:
        x = x + ((x - x.mean(1, keepdims=True)) / np.sqrt(x.var(1, keepdims=True) + 1e-5) @ layer).clip(0)
    return bool(np.allclose(got, np.exp(x) / np.exp(x).sum(1, keepdims=True), rtol=1e-3))


job.run(start, is_right, 20)
