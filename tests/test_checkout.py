"""Python that is started in a checkout, after `pip install .`."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import cavscan


def test_a_checkout_takes_the_installed_kernels_only_while_its_c_is_the_same(tmp_path):
    installed = Path(cavscan.__file__).parent
    shutil.copytree(installed, tmp_path / "cavscan", ignore=shutil.ignore_patterns("*.so", "data", "__pycache__"))

    def started():
        code = "from cavscan import native; print(native.__file__, native.PANEL > 0)"
        environment = os.environ | {"PYTHONPATH": str(installed.parent), "PYTHONSAFEPATH": ""}
        return subprocess.run(
            [sys.executable, "-c", code], cwd=tmp_path, env=environment, capture_output=True, text=True
        )

    assert started().stdout == f"{tmp_path / 'cavscan/native/__init__.py'} True\n"
    (tmp_path / "cavscan/native/isa/portable.h").write_text("")
    assert "Run `pip install .` in this checkout" in started().stderr
