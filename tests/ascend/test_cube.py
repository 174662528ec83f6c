"""The cube in its three spellings, and what is said about faulty uses of it."""

import re
from pathlib import Path

import pytest

PROGRAMS = Path(__file__).parent / "programs"
CHIPS = ["dav-2201", "dav-3510"]


@pytest.mark.parametrize(
    ("name", "chip"),
    [(name, chip) for name in ("cube", "cube_c") for chip in CHIPS] + [("tensor_api", "dav-3510")],
)
def test_sweep(shell, name, chip):
    shell.succeed("bisheng", PROGRAMS / f"{name}.asc", f"--npu-arch={chip}", "-O0", "-o", "sweep")
    result = shell.succeed("./sweep")
    assert re.fullmatch(r"[1-9]\d+ checks passed\n", result.stdout)
    assert result.stderr == ""


# Everything holds a 16 by 16 matrix when a faulty line starts.
HEAD = """
#include "acl/acl.h"
#include "kernel_operator.h"
using namespace AscendC;
__global__ __cube__ void faulty(int line, float* memory) {
  GlobalTensor<float> out;
  out.SetGlobalBuffer(memory);
  GlobalTensor<half> gm = out[512].ReinterpretCast<half>();
  LocalTensor<half> l1(TPosition::A1, 0, 1024), a(TPosition::A2, 0, 1024);
  LocalTensor<half> b(TPosition::B2, 0, 1024);
  LocalTensor<float> c(TPosition::CO1, 0, 1024), tiny(TPosition::CO1, 8192, 8);
  LoadData2DParams one(0, 1, 1, 0, 0, false, 0);
  MmadParams square(16, 16, 16, 0, false, true), flagged(16, 16, 16, 3, false, true);
  FixpipeParamsV220 all(16, 16, 16, 16, false);
  DataCopy(l1, gm, 256), PipeBarrier<PIPE_ALL>();
  LoadData(a, l1, one), LoadData(b, l1, one), PipeBarrier<PIPE_ALL>();
  Mmad(c, a, b, square), PipeBarrier<PIPE_ALL>();
"""
MAIN = """}
int main(int, char** argv) {
  void* memory = nullptr;
  aclrtSetDevice(0);
  aclrtMalloc(&memory, 4096, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMemset(memory, 4096, 0, 4096);
  faulty<<<1, nullptr, nullptr>>>(atoi(argv[1]), (float*)memory);
  aclrtSynchronizeDevice();
  float first = 0;
  aclrtMemcpy(&first, 4, memory, 4, ACL_MEMCPY_DEVICE_TO_HOST);
}
"""
FAULTS = {
    "DataCopy(l1, gm, 256); LoadData(a, l1, one);": "error: LoadData reads .*pipe-race",
    "LoadData(a, l1, one); Mmad(c, a, b, square);": "error: Mmad reads .*pipe-race",
    "Mmad(c, a, b, square); LoadData(b, l1, one);": "error: LoadData writes .*pipe-race",
    "Mmad(c, a, b, square); Fixpipe(out, c, all);": "error: Fixpipe reads .*pipe-race",
    "Mmad(c, a, b, flagged); Fixpipe(out, c, all);": "error: Fixpipe reads .*pipe-race",
    "Mmad(c, a, b, square); Mmad(c, a, b, square);": "warning: Mmad writes .*pipe-race",
    "Mmad(c, a, b, flagged); Mmad(c, a, b, flagged);": "error: .*no earlier Fixpipe has cleared",
    "all.unitFlag = 3; Fixpipe(out, c, all);": "error: .*no earlier Mmad has set",
    "square.k = 32; Mmad(c, a, b, square); PipeBarrier<PIPE_ALL>(); Fixpipe(out, c, all);": (
        "note: Mmad reads .* nothing has written"
    ),
    "Mmad(tiny, a, b, square);": "warning: Mmad writes .*out-of-bounds",
    "square.m = square.n = 512; Mmad(c, a, b, square);": "error: Mmad .*out-of-bounds",
    "Fixpipe(out[900], c, all);": "error: Fixpipe writes .* GM.*out-of-bounds",
    "DataCopy(l1, gm, Nd2NzParams(1, 16, 16, 0, 128, 16, 1, 0));": "error: DataCopy reads .* GM",
    "LoadData(a[16], l1, one);": "error: .*aligned to 512 bytes",
    "Mmad(c, b, a, square);": "error: .*must be in L0A",
    "square.k = 4096; Mmad(c, a, b, square);": "error: .*k = 4096",
    "Fixpipe(gm, c, all);": "error: .*quantPre that does not convert",
    "all.nSize = 8; Fixpipe<float, float, CFG_NZ>(out, c, all);": "error: .*a multiple of 16",
}


@pytest.mark.parametrize("chip", CHIPS)
def test_faults(shell, chip):
    cases = "".join(f"  if (line == __LINE__) {{ {statement} }}\n" for statement in FAULTS)
    shell.write("faulty.asc", HEAD + cases + MAIN)
    shell.succeed(f"bisheng faulty.asc --npu-arch={chip} -O0 -o faulty")
    assert shell.succeed("./faulty 0").stderr == ""
    wrong = []
    for line, (statement, pattern) in enumerate(FAULTS.items(), HEAD.count("\n") + 1):
        errors = shell.run(f"./faulty {line}").stderr
        if not re.search(rf"^faulty\.asc:{line}:\d+: .*{pattern}", errors, re.MULTILINE):
            wrong.append(f"{statement}\n{errors}")
    assert not wrong, "\n".join(wrong)


def test_what_is_lacking_fails_by_name(shell):
    calls = "Gemm(c, a, b); LoadImageToLocal(l1, LoadImageToLocalParams{});\n"
    shell.write("faulty.asc", HEAD + calls + MAIN)
    errors = shell.fail("bisheng faulty.asc --npu-arch=dav-2201 -o faulty").stderr
    assert "Gemm is not available on dav-2201" in errors
    assert "(AIPP) is not supported by twinpu" in errors
