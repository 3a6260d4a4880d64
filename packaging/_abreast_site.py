"""Lets PyOpenCL find the wheel's driver. Python imports this as it starts, because of `abreast.pth`."""

import os
import sys

PACKAGES = os.path.dirname(__file__)


def list_driver(name: str) -> None:
    """Names the driver to Khronos's loader, after any others and unless the user has chosen a folder of drivers."""
    driver = os.path.join(PACKAGES, "abreast.libs", name)
    drivers = [path for path in os.environ.get("OCL_ICD_FILENAMES", "").split(os.pathsep) if path]
    if driver not in drivers and not os.environ.get("OCL_ICD_VENDORS"):
        os.environ["OCL_ICD_FILENAMES"] = os.pathsep.join([*drivers, driver])


def hide_empty_pyopencl() -> None:
    """On Linux the wheel leaves a file in `pyopencl/.libs`. Without PyOpenCL, that folder must not be a package."""
    finder = sys.path_importer_cache.get(PACKAGES)
    if finder is None:
        return
    find = finder.find_spec

    def find_spec(name: str, target: None = None) -> object:
        spec = find(name, target)
        return None if name == "pyopencl" and spec is not None and spec.loader is None else spec

    vars(finder)["find_spec"] = find_spec


if sys.platform == "win32":
    list_driver("abreast_opencl.dll")
elif sys.platform == "darwin":
    list_driver("libabreast_opencl.dylib")
else:
    hide_empty_pyopencl()
