"""The Reg API and its C spelling."""

import re
from pathlib import Path

import pytest

PROGRAMS = Path(__file__).parent / "programs"


# The Reg API is inline code, so the optimiser is part of it.
@pytest.mark.parametrize(
    ("name", "level"), [("reg", "-O0"), ("reg_moves", "-O2"), ("reg_casts", "-O0")]
)
def test_sweep(shell, name, level):
    shell.succeed("bisheng", PROGRAMS / f"{name}.asc", "--npu-arch=dav-3510", level, "-o", "sweep")
    assert re.fullmatch(r"[1-9]\d+ checks passed\n", shell.succeed("./sweep").stdout)


HEAD = """
#include "acl/acl.h"
#include "c_api/asc_simd.h"
using namespace AscendC::Reg;
// `set` and `last` have 64 floats each, and nothing lies after `last`.
__simd_vf__ void run(int line, __ubuf__ float* set, __ubuf__ float* last) {
  RegTensor<float> r, s;
  RegTensor<uint32_t> index;
  RegTensor<half> h;
  MaskReg all = CreateMask<float>(), few = CreateMask<float, MaskPattern::VL4>();
  UnalignRegForLoad in;
  UnalignRegForStore out;
  Arange((RegTensor<int32_t>&)index, 8);
  LoadAlign(r, set);
"""
TAIL = """}
__global__ __vector__ void faulty(int line, __gm__ float* memory) {
  AscendC::LocalMemAllocator<> ub;
  const auto set = ub.Alloc<float>(64), last = ub.Alloc<float>(64);
  AscendC::GlobalTensor<float> gm;
  gm.SetGlobalBuffer(memory);
  AscendC::Duplicate(set, 1.0F, 64);
  AscendC::PipeBarrier<PIPE_ALL>();
  run(line, (__ubuf__ float*)set.GetPhyAddr(), (__ubuf__ float*)last.GetPhyAddr());
  AscendC::PipeBarrier<PIPE_ALL>();
  AscendC::DataCopy(gm, set, 64);
}
int main(int, char** argv) {
  float *memory = nullptr, result[64];
  aclrtSetDevice(0);
  aclrtMalloc((void**)&memory, sizeof result, ACL_MEM_MALLOC_HUGE_FIRST);
  faulty<<<1, nullptr, nullptr>>>(atoi(argv[1]), memory);
  aclrtSynchronizeDevice();
  aclrtMemcpy(result, sizeof result, memory, sizeof result, ACL_MEMCPY_DEVICE_TO_HOST);
}
"""
RACE = "error: .* may still be writing there in the same vector function"
MISTAKES = {
    "StoreAlign(last, r, few); Load(s, last + 3);": RACE,
    "StoreAlign(last, r, few); Load(s, last + 4);": None,
    "Store(last + 1, r, 9); asc_mem_bar(VST_VST); LoadAlign(s, last + 8);": RACE,
    "Scatter(last, r, index, few); Gather(s, last, index, few);": RACE,
    "StoreAlign(last + 8, r, all);": r"warning: StoreAlign writes bytes \[32, 288\)",
    "StoreAlign(set + 8, r, all);": r"error: StoreAlign writes bytes \[32, 288\)",
    "Scatter(set, r, index, all);": r"error: Scatter writes bytes \[256, 260\)",
    "Gather(r, set, index, all); StoreAlign(set, r, few);": None,
    "Gather(r, set, index, all); StoreAlign(set, r, all);": "note: Gather reads past the end",
    "Gather(r, set + 1, index, few);": "error: Gather .* not aligned to 32 bytes",
    "LoadAlign(s, last); Reduce(r, s, few); StoreAlign(set, r, all);": "note: LoadAlign reads",
    "StoreUnAlign(last, r, out, 3);": "error: StoreUnAlign leaves its last bytes",
    "StoreUnAlign(last, r, out, 8);": None,
    "StoreUnAlign(last, r, out);": "error: StoreUnAlign needs a Squeeze",
    "Store(last, r, 65);": "error: Store is given count = 65",
    "LoadUnAlignPre(in, set); LoadUnAlign(r, in, set + 9);": "error: LoadUnAlign does not start",
}
LACKED = "is not available on dav-3510"
REFUSED = {
    "Sqrt(index, index, all);": LACKED,
    "And(r, r, r, all);": LACKED,
    "vector_int64_t a; asc_add(a, a, a, all);": LACKED,
    "Cast(index, r, all);": LACKED,
    "Reduce(h, r, all);": LACKED,
    "static constexpr CastTrait t{RegLayout::ZERO}; Cast<half, float, t>(h, r, all);": "RoundMode",
    "static constexpr CastTrait t{RegLayout::TWO}; Cast<float, half, t>(r, h, all);": "RegLayout",
}


def write_program(shell, statements):
    """Returns the line of each statement, which runs only if that line is asked for."""
    cases = "".join(f"  if (line == __LINE__) {{ {statement} }}\n" for statement in statements)
    shell.write("faulty.asc", HEAD + cases + TAIL)
    return {statement: HEAD.count("\n") + 1 + i for i, statement in enumerate(statements)}


def test_mistakes_are_reported_at_their_lines(shell):
    lines = write_program(shell, MISTAKES)
    shell.succeed("bisheng faulty.asc --npu-arch=dav-3510 -O1 -o faulty")
    for statement, wanted in MISTAKES.items():
        result = shell.run("./faulty", str(lines[statement]))
        passes = wanted is None or not wanted.startswith("error")
        assert (result.returncode == 0) == passes, statement + result.stderr
        pattern = rf"(?m)^faulty\.asc:{lines[statement]}:\d+: .*{wanted}" if wanted else r"\A\Z"
        assert re.search(pattern, result.stderr), statement + result.stderr


def test_what_the_card_lacks_does_not_compile(shell):
    lines = write_program(shell, REFUSED)
    errors = shell.fail("bisheng faulty.asc --npu-arch=dav-3510 -o faulty").stderr
    for statement, wanted in REFUSED.items():
        assert re.search(rf"faulty\.asc:{lines[statement]}:\d+: error: .*{wanted}", errors), (
            statement
        )
