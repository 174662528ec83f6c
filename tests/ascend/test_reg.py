"""The Reg API and its C spelling."""

import re
from pathlib import Path

import pytest

PROGRAMS = Path(__file__).parent / "programs"


# The Reg API is inline code, so the optimiser is part of it.
@pytest.mark.parametrize(("name", "level"), [("reg", "-O0"), ("reg_moves", "-O2")])
def test_sweep(shell, name, level):
    shell.succeed("bisheng", PROGRAMS / f"{name}.asc", "--npu-arch=dav-3510", level, "-o", "sweep")
    assert re.fullmatch(r"[1-9]\d+ checks passed\n", shell.succeed("./sweep").stdout)
