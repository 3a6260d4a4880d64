"""OpenCV cleans up a photographed page: grey, sharpened, binary, opened, and halved."""

from collections.abc import Callable
from typing import Any

import cv2
import job
import numpy as np

PAGE = cv2.blur(np.random.default_rng(0).integers(0, 256, (1200, 1600, 3), dtype=np.uint8), (3, 3))


def clean(page: Any) -> Any:
    grey = cv2.cvtColor(page, cv2.COLOR_BGR2GRAY)
    sharp = cv2.addWeighted(grey, 2, cv2.boxFilter(grey, -1, (5, 5)), -1, 0)
    ink = cv2.threshold(sharp, 128, 255, cv2.THRESH_BINARY)[1]
    return cv2.pyrDown(cv2.morphologyEx(ink, cv2.MORPH_OPEN, np.ones((3, 3), np.uint8)))


def start() -> Callable[[], Any]:
    if not cv2.ocl.useOpenCL():
        raise SystemExit("OpenCV has no OpenCL device")
    return lambda: clean(cv2.UMat(PAGE)).get()


job.run(start, lambda got: np.abs(got.astype(int) - clean(PAGE)).mean() < 1, 30)
