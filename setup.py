"""Compiles the kernels once for each instruction set; cavscan.native picks among them. Metadata is in setup.cfg."""

import os
import platform
import re
import sys
import sysconfig
from glob import glob

from setuptools import Extension, setup

COMMON = ["-O3", "-g0", "-fno-math-errno", "-fno-strict-aliasing", "-ffp-contract=fast"]
TARGETS = {
    "x86_64": {
        "avx2": ["-mavx2", "-mfma"],
        "avxvnni": ["-mavx2", "-mfma", "-mavxvnni"],
        "vnni": ["-mfma", "-mavx512f", "-mavx512bw", "-mavx512dq", "-mavx512vl", "-mavx512vnni"],
    },
    "arm64": {"neon": ["-march=armv8.2-a+dotprod"]},
}


def builds() -> dict[str, list[str]]:
    """Each build's own flags."""
    machines = [platform.machine().replace("aarch64", "arm64").replace("amd64", "x86_64")]
    if sys.platform == "darwin":
        machines = (
            re.findall(r"-arch\s+(\S+)", os.environ.get("ARCHFLAGS", sysconfig.get_config_var("CFLAGS"))) or machines
        )
    found: dict[str, list[str]] = {"portable": []}
    for machine in machines:
        # A universal2 build compiles each file for both machines at once. The other half is then portable, and unused.
        only = [f"-Xarch_{machine}"] if len(set(machines)) > 1 else []
        for name, flags in TARGETS.get(machine, {}).items():
            found[name] = [word for flag in (f"-DISA={name}", *flags) for word in (*only, flag)]
    return found


setup(
    ext_modules=[
        Extension(
            f"cavscan.native._{name}",
            ["cavscan/native/kernels.c"],
            depends=sorted(glob("cavscan/native/**/*.h", recursive=True)),
            extra_compile_args=[*COMMON, *flags],
            libraries=["m"],
            optional=name == "avxvnni",  # it needs GCC 11 or Clang 12
        )
        for name, flags in builds().items()
    ],
    # The builds share one object file's name, so they must not run side by side.
    options={"build_ext": {"parallel": 1}},
)
