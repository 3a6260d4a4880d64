"""Prints the seconds that native code on all cores takes for the work of three benchmarks, as JSON."""

import ctypes
import json
import subprocess
import tempfile
import timeit

import cv2
import numpy as np

SUM = """float sum(const float *x, long count) {
    float sum = 0;
    #pragma omp parallel for simd reduction(+ : sum)
    for (long i = 0; i < count; i++) sum += x[i];
    return sum;
}"""

random = np.random.default_rng(0)
matrix, values = random.random((1024, 1024), np.float32), random.random(2 << 20, np.float32)
picture = random.integers(0, 256, (1024, 1024), np.uint8)
with tempfile.NamedTemporaryFile() as library:
    flags = ["-O3", "-march=native", "-fopenmp", "-shared", "-fPIC"]
    subprocess.run(["cc", *flags, "-xc", "-", "-o", library.name], input=SUM, text=True, check=True)
    native = ctypes.CDLL(library.name)
steps = {
    "median-bytes": lambda: cv2.medianBlur(picture, 3),
    "reduction": lambda: native.sum(ctypes.c_void_p(values.ctypes.data), ctypes.c_long(values.size)),
    "gemm": lambda: matrix @ matrix,
}
print(json.dumps({name: min(timeit.repeat(step, number=1, repeat=100)) for name, step in steps.items()}))
