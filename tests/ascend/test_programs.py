"""Correct programs: the self-checking sweeps, and what kernels print."""

import re
from pathlib import Path

import pytest

PROGRAMS = Path(__file__).parent / "programs"
SHORT = ("reduce", "copy", "pipes", "acl", "cores")
LONG = ("vector", "cast", "rearrange", "c_api")  # these take too long to optimise
SWEEPS = [
    (name, chip, "-O2" if name in SHORT and chip == "dav-2201" else "-O0")
    for name in SHORT + LONG
    for chip in ("dav-2201", "dav-3510")
]


@pytest.mark.parametrize(("name", "chip", "level"), SWEEPS)
def test_sweep(shell, name, chip, level):
    shell.succeed("bisheng", PROGRAMS / f"{name}.asc", f"--npu-arch={chip}", level, "-o", "sweep")
    assert re.fullmatch(r"[1-9]\d+ checks passed\n", shell.succeed("./sweep").stdout)


PRINTING = r"""
#include "acl/acl.h"
#include "kernel_operator.h"
#ifdef __NPU_ARCH__
constexpr int kArch = __NPU_ARCH__;
#else
constexpr int kArch = 0;
#endif
__global__ __vector__ void show(half value) {
  if ASCEND_IS_AIV AscendC::printf("%d %s %f %ld\n", kArch, "on", value, AscendC::GetBlockIdx());
  if (block_idx == 1) AscendC::printf("%% %*d %ld %llx %hhd\n", 2, int64_t{1} << 40, -1, ~0U, -2);
}
int main() {
  uint32_t devices = 0;
  aclrtGetDeviceCount(&devices);
  aclrtSetDevice(0);
  show<<<2, 0>>>(1.5);
  aclrtSynchronizeDevice();
#ifdef ASCENDC_CPU_DEBUG
  printf("debug ");
#endif
  printf("host %d, %u devices\n", kArch, devices);
}
"""


@pytest.mark.parametrize(
    ("mode", "arch", "host"),
    [("npu", 2201, "host 0"), ("sim", 3510, "host 0"), ("cpu", 3510, "debug host 3510")],
)
def test_printf_and_the_macros_of_each_run_mode(shell, mode, arch, host):
    shell.write("show.asc", PRINTING)
    shell.succeed(f"bisheng show.asc --npu-arch=dav-{arch} --run-mode={mode} -o show")
    assert shell.succeed("./show", ASCEND_RT_VISIBLE_DEVICES="3,1").stdout.splitlines() == [
        f"[AIV Block 0/2] {arch} on 1.500000 0",
        f"[AIV Block 1/2] {arch} on 1.500000 1",
        "[AIV Block 1/2] % 1099511627776 -1 ffffffff -2",
        f"{host}, 2 devices",
    ]
