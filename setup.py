"""Compiles the kernels once for each instruction set; cavscan.native picks among them. Metadata is in setup.cfg."""

import platform
from glob import glob

from setuptools import Extension, setup

TARGETS = {"portable": []}
if platform.machine() in ("x86_64", "AMD64"):
    TARGETS["avx2"] = ["-mavx2", "-mfma"]
    TARGETS["vnni"] = ["-mfma", "-mavx512f", "-mavx512bw", "-mavx512dq", "-mavx512vl", "-mavx512vnni"]

setup(
    ext_modules=[
        Extension(
            f"cavscan.native._{name}",
            ["cavscan/native/kernels.c"],
            define_macros=[("ISA", name)],
            depends=sorted(glob("cavscan/native/**/*.h", recursive=True)),
            extra_compile_args=["-O3", "-g0", "-fno-math-errno", "-fno-strict-aliasing", "-ffp-contract=fast", *flags],
            libraries=["m"],
        )
        for name, flags in TARGETS.items()
    ],
    # The builds share one object file's name, so they must not run side by side.
    options={"build_ext": {"parallel": 1}},
)
