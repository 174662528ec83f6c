"""Faulty kernels, a line each, and what must be said about that line."""

import re

import pytest

CHIPS = ["dav-2201", "dav-3510"]

HEAD = """
#include "acl/acl.h"
#include "kernel_operator.h"
using namespace AscendC;
template <class T> LocalTensor<T> at(uint32_t a, uint32_t n) { return {TPosition::VECCALC, a, n}; }
template <class T> T* raw(LocalTensor<T> tensor) { return (T*)tensor.GetPhyAddr(); }
"""
KERNEL = """
__global__ __mix__(0, 1) void faulty(int line, float* memory) {
  GlobalTensor<float> gm;
  gm.SetGlobalBuffer(memory);
  LocalTensor<float> x = at<float>(0, 64), y = at<float>(256, 64), big = at<float>(512, 4096);
  TPipe pipe;
  TQue<TPosition::VECIN, 1> queue, other;
  TBuf<> buffer;
"""
MAIN = """}
int main(int, char** argv) {
  void* memory = nullptr;
  aclrtStream stream = nullptr;
  aclrtEvent before = nullptr, after = nullptr;
  aclrtSetDevice(0);
  aclrtMalloc(&memory, 1024, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtCreateStream(&stream);
  aclrtCreateEvent(&before);
  aclrtCreateEvent(&after);
  aclrtRecordEvent(before, stream);
  faulty<<<atoi(argv[2]), nullptr, stream>>>(atoi(argv[1]), (float*)memory);
  aclrtRecordEvent(after, stream);
  printf("%d %d %d %d\\n", aclrtSynchronizeEvent(before), aclrtSynchronizeEvent(after),
         aclrtSynchronizeStream(stream), aclrtSynchronizeDevice());
}
"""

TAKEN = "pipe.InitBuffer(queue, 1, 32); auto t = queue.AllocTensor<float>();"
FAULTS = {
    "DataCopy(x, gm, 72);": r"DataCopy writes bytes \[0, 288\) of a buffer in UB.* has 256",
    "DataCopy(big, gm, 512);": r"DataCopy reads bytes \[0, 2048\) of .memory. in GM",
    "DataCopy(gm[300], x, 8);": "DataCopy writes .* GM",
    "DataCopy(x, gm, {3, 1, 0, 3});": r"DataCopy writes bytes \[0, 288\)",
    "DataCopy(big, gm, {4096, 0, 0, 0});": "blockCount = 4096",
    "DataCopy(x[1], gm, 8);": "aligned to 32 bytes",
    "DataCopy(x, GlobalTensor<float>(), 8);": "null pointer",
    "DataCopyPad(x, gm, {1, 256, 0, 0, 0}, {true, 0, 1, 0});": r"DataCopyPad writes .* 288\)",
    "DataCopyPad(x[1], gm, {1, 8, 0, 0, 0}, {true, 1, 0, 0});": "aligned to 32 bytes",
    "DataCopyPad(x, gm, {1, 6, 0, 0, 0}, {});": "not whole elements",
    "DataCopyPad(x, gm, {1, 4, 0, 0, 0}, {true, 9, 0, 0});": "leftPadding = 9",
    "DataCopyPad(at<long>(0, 8), gm.ReinterpretCast<long>(), {1, 8, 0, 0}, {1, 0, 1, 5});": (
        "only with 0"
    ),
    "Add(x, big, big, 65);": r"Add writes bytes \[0, 260\)",
    "Add(big, big, y, 64, 2, {});": r"Add reads bytes \[0, 512\)",
    "Axpy(x, big, 2.0F, 65);": r"Axpy reads bytes \[0, 260\)",
    "Exp(x, y[4], 8);": "Exp reads .* aligned to 32 bytes",
    "Exp(x, y, -1);": "count = -1",
    "Exp(x, y, -1, 1, {});": "mask = -1",
    "Exp(x, y, 9, 1, {0, 1, 8, 8});": "dstBlkStride of 0",
    "Exp(LocalTensor<float>(), y, 8);": "null pointer",
    "Cast(x, at<half>(256, 64), RoundMode::CAST_RINT, 8);": "RoundMode that dav-.* lacks",
    "Cast(x.ReinterpretCast<int4b_t>(), at<half>(256, 64), RoundMode::CAST_RINT, 7);": "in pairs",
    "ReduceMax(x[1], big, big, 64, true);": "aligned to 8 bytes",
    "x.SetValue(64, 1.0F);": r"SetValue writes bytes \[256, 260\)",
    "x(0) = gm.GetValue(1000);": "GetValue reads",
    "LocalTensor<float>(TPosition::VECIN, 4, 8);": "addr = 4",
    "LocalTensor<float>(TPosition::GM, 0, 8);": "in no on-chip memory",
    "Compare(x.ReinterpretCast<uint8_t>(), y, y, CMPMODE::LT, 8);": "not a multiple of 256",
    "Gather(x, y, at<uint32_t>(512, 64), 0, 64);": "Gather reads",
    "MrgSort(big, {x, y, x, y}, {});": "validBit = 0",
    "IBSet(gm.ReinterpretCast<int>(), at<int>(0, 8), 0, 99);": "IBSet reads",
    "gm.SetL2CacheHint(CacheMode::CACHE_MODE_PERSISTENT);": "not available on dav",
    "pipe.InitBuffer(queue, 2, 125 * 1024);": "InitBuffer needs 128000 bytes of UB at offset",
    "(void)LocalTensor<half>(TPosition::VECCALC, 262112, 32);": "needs 64 bytes of UB",
    "LocalMemAllocator<> ub; ub.Alloc<float>(1 << 30);": "Alloc needs 4294967296 bytes of UB",
    "pipe.InitBuffer(queue, 64, 32); pipe.InitBuffer(buffer, 32);": "more than the 64 buffers",
    "queue.AllocTensor<float>();": "InitBuffer has given no buffers",
    f"{TAKEN} queue.AllocTensor<float>();": "all 1 buffers of the queue in use",
    f"{TAKEN} queue.DeQue<float>();": "empty queue",
    f"{TAKEN} queue.FreeTensor(t); queue.FreeTensor(t);": "already free",
    f"{TAKEN} queue.EnQue(t); queue.FreeTensor(t);": "already in the queue",
    f"{TAKEN} other.EnQue(t);": "not from this queue",
    f"{TAKEN} pipe.InitBuffer(other, 8, 32); for (;;) other.AllocTensor<half>();": "more than 8",
    f"{TAKEN} pipe.Reset(); queue.AllocTensor<float>();": "taken its buffers back",
    "buffer.Get<float>();": "InitBuffer has not set up",
    "pipe.InitBuffer(buffer, 64); buffer.Get<float>(17);": "68 bytes of a TBuf that has 64",
    "pipe.InitBuffer(buffer, 64); buffer.GetWithOffset<float>(1, 4);": "bufOffset = 4",
    "TPipe second;": "while another exists",
    "pipe.Destroy(); GetTPipePtr();": "there is no TPipe",
    "for (;;) pipe.AllocEventID<HardEvent::V_S>();": "every event ID taken",
    "SetFlag<HardEvent::V_S>(8);": "eventID = 8",
    "WaitFlag<HardEvent::V_S>(0);": "WaitFlag waits on the S pipe.*deadlock",
    "SetFlag<HardEvent::MTE2_V>(0); WaitFlag<HardEvent::MTE2_V>(1);": "the V pipe.*deadlock",
    "if (block_idx == 1) SyncAll();": "SyncAll waits for cores",
    "Trap();": "Trap is called",
    "assert(line == 0);": "assert failed: line == 0",
    "ascendc_assert(line == 0);": "assert failed: line == 0",
}


def in_vector_function(body, pointer="raw(y)"):
    return (
        "struct F { __simd_vf__ static void run(float* p) { Reg::RegTensor<float> r; "
        f"uint32_t n = 9; auto m = Reg::UpdateMask<float>(n); {body} }} }}; "
        f"__ubuf__ float array[8]; asc_vf_call<F::run>({pointer});"
    )


CHIP_FAULTS = {
    "dav-2201": {"ReduceMax(x, big, y, 4096);": r"ReduceMax writes bytes \[0, 512\)"},
    "dav-3510": {
        "ReduceSum(x, big, y[32], 4096);": r"ReduceSum writes bytes \[128, 384\)",
        "DataCopyPad(x, gm[64], {2, 32, -36, 0, 0}, {});": "srcStride = -36",
        "DataCopyPad(gm[64], x, {2, 32, 0, -4, 0});": "dstStride = -4",
        in_vector_function("Reg::StoreAlign(p, r, m);", "array"): r"\[0, 36\) of 'array'",
        in_vector_function("Reg::StoreAlign(p + 56, r, m);"): r"StoreAlign writes .*224, 260\)",
        in_vector_function("Reg::StoreAlign(p + 1, r, m);"): "aligned to 32 bytes",
        in_vector_function("Reg::LoadAlign(r, p + 1);"): "aligned to 32 bytes",
        in_vector_function("Reg::LoadAlign(r, p + (1 << 20));"): "LoadAlign reads",
        in_vector_function("Reg::UnalignRegForLoad u; Reg::LoadUnAlign(r, u, p);"): "UnAlignPre",
        in_vector_function("PipeBarrier<PIPE_V>();"): "inside a vector function",
    },
}


def write_kernel(shell, statements):
    """Returns the line of each statement, which runs only if that line is asked for."""
    head = HEAD + KERNEL
    cases = "".join(f"  if (line == __LINE__) {{ {statement} }}\n" for statement in statements)
    shell.write("faulty.asc", head + cases + MAIN)
    return {statement: head.count("\n") + 1 + i for i, statement in enumerate(statements)}


def says(text, line, pattern):
    return re.search(rf"^faulty\.asc:{line}:\d+: error: .*{pattern}", text, re.MULTILINE)


@pytest.mark.parametrize("chip", CHIPS)
def test_a_fault_stops_the_kernel_at_its_line(shell, chip):
    faults = FAULTS | CHIP_FAULTS[chip]
    lines = write_kernel(shell, faults)
    shell.succeed(f"bisheng faulty.asc --npu-arch={chip} -O1 -o faulty")
    assert shell.succeed("./faulty 0 2").stdout == "0 0 0 0\n"
    wrong = {}
    for statement, line in lines.items():
        result = shell.run("./faulty", str(line), "2")
        # The program ignores the error, which only the event before the kernel does not return.
        ended = (result.returncode, result.stdout) == (1, "0 507035 507035 507035\n")
        if not (ended and says(result.stderr, line, faults[statement])):
            wrong[statement] = result.stdout + result.stderr
    assert not wrong, "\n".join(f"{statement}\n{text}" for statement, text in wrong.items())


def test_launches_that_cannot_work(shell):
    (line,) = write_kernel(shell, ["SyncAll();"]).values()
    shell.succeed("bisheng faulty.asc --npu-arch=dav-2201 -o faulty")
    assert says(shell.fail(f"./faulty {line} 49").stderr, line, "SyncAll waits for cores")
    for blocks in (0, 65536):
        errors = shell.fail(f"./faulty 0 {blocks}").stderr
        assert re.search(rf"faulty\.asc:\d+:\d+: .* {blocks} blocks", errors)


def test_ndebug_turns_off_only_the_plain_assert(shell):
    lines = write_kernel(
        shell, ['assert(!line, "no");', 'ascendc_assert(!line, "it is %d\\n", 5);']
    )
    plain, always = lines.values()
    shell.succeed("bisheng faulty.asc --npu-arch=dav-2201 -DNDEBUG -o faulty")
    shell.succeed(f"./faulty {plain} 1")
    assert shell.fail(f"./faulty {always} 1").stdout.startswith("[AIV Block 0/1] it is 5\n")


LACKED = "not available on dav-"
UNSUPPORTED = "not supported by twinpu"
# Clang finds the first group. The second needs a kernel that otherwise compiles.
REFUSED = [
    (
        "dav-2201",
        {
            "AscendC::SoftMax(x, y);": UNSUPPORTED,
            "aclrtMallocPhysical();": UNSUPPORTED,
            "REGISTER_TILING_DEFAULT(int);": UNSUPPORTED,
            "TILING_KEY_IS(1);": UNSUPPORTED,
        },
    ),
    (
        "dav-2201",
        {
            "auto t = at<bfloat16_t>(0, 16); Add(t, t, t, 16);": LACKED,
            "auto t = at<int>(0, 16); Div(t, t, t, 16);": LACKED,
            "Neg(x, y, 8);": LACKED,
            "Cast(at<half>(0, 16), at<bfloat16_t>(32, 16), RoundMode::CAST_RINT, 16);": LACKED,
            "Axpy(at<half>(0, 16), x, 1.0F, 16);": LACKED,
            "PipeBarrier<PIPE_S>();": LACKED,
            in_vector_function(""): LACKED,
            "Scatter(x, y, at<uint32_t>(512, 64), 0, 64);": LACKED,
            "RpSort16(x, y, 1);": LACKED,
            "Adds(x, y, 1, 8);": "needs a scalar of the tensor's type",
        },
    ),
    (
        "dav-3510",
        {
            "auto t = at<int8_t>(0, 256); Add(t, t, t, 16, 1, {});": LACKED,
            "auto t = at<int8_t>(0, 32); ReduceMax(t, t, t, 16);": LACKED,
            "struct F { static void run(F) {} }; asc_vf_call<F::run>(F{});": "only pointers",
            "auto t = at<int64_t>(0, 16); Reciprocal(t, t, 16);": UNSUPPORTED,
            "auto t = at<complex64>(0, 16); Mul(t, t, t, 16);": UNSUPPORTED,
        },
    ),
]


@pytest.mark.parametrize(("chip", "refused"), REFUSED)
def test_what_the_chip_or_twinpu_lacks_does_not_compile(shell, chip, refused):
    lines = write_kernel(shell, refused)
    errors = shell.fail(f"bisheng faulty.asc --npu-arch={chip} -c").stderr
    missed = [text for text, line in lines.items() if not says(errors, line, refused[text])]
    assert not missed, errors


def test_static_arrays_that_overflow_the_ub_do_not_compile(shell):
    write_kernel(shell, ["__ubuf__ float huge[50000]; huge[line] = *memory; *memory = huge[1];"])
    shell.succeed("bisheng faulty.asc --npu-arch=dav-3510 -c")
    errors = shell.fail("bisheng faulty.asc --npu-arch=dav-2201 -c").stderr
    assert re.search(r"faulty\.asc:\d+.*'huge'.*200000", errors), errors


def test_the_reserved_end_of_the_ub_gives_one_warning(shell):
    statement = "Duplicate(LocalTensor<half>(TPosition::VECCALC, 163840, 16384), half(1), 16384);"
    line = write_kernel(shell, [statement])[statement]
    result = shell.succeed(f"bisheng faulty.asc --npu-arch=dav-2201 -o faulty && ./faulty {line} 4")
    assert result.stdout == "0 0 0 0\n"
    assert findings(result.stderr) == [(line, "warning", "reserved-memory")]


def findings(text):
    found = re.findall(r"^faulty\.asc:(\d+):\d+: (error|warning): .* \[(.*)\]$", text, re.MULTILINE)
    return [(int(line), severity, kind) for line, severity, kind in found]


OVERLAP, SHIFTED = ("error", "overlap"), ("warning", "overlap")
QUEUE, ROUNDED = ("warning", "queue-misuse"), ("warning", "rounded-copy")
HALVES = "big.ReinterpretCast<half>()"
WIDEN, NARROW = "RoundMode::CAST_NONE", "RoundMode::CAST_RINT"
RULES = {
    "Add(big, big, big, 1000);": None,
    "Add(big, big, big[64], 64);": None,
    "Exp(big, big[64], 1000);": None,
    "Exp(big, big[8], 1000);": SHIFTED,
    "Exp(big[8], big, 9);": OVERLAP,
    "Exp(big[8], big, 8);": None,
    "Add(big[64], big[1024], big, 65);": OVERLAP,
    "Axpy(big[8], big, 2.0F, 64);": OVERLAP,
    "Exp(big, big, 64, 4, {});": None,
    "Exp(big, big, 64, 4, {8, 8, 1, 1});": None,
    "Exp(big, big, 32, 4, {1, 1, 4, 4});": None,
    "Exp(big, big, 33, 4, {1, 1, 4, 4});": OVERLAP,
    "Exp(big[8], big, 64, 4, {2, 2, 16, 16});": None,
    "Exp(big[64], big, 64, 2, {});": OVERLAP,
    "Exp(big[64], big, 64, 0, {});": None,
    "Exp(big, big, 64, 1, {1, 0, 8, 8});": OVERLAP,
    "Add(big, big[64], big, 64, 4, {1, 1, 1, 0, 8, 0});": None,
    "Add(big, big, big[64], 64, 4, {1, 1, 1, 0, 0, 8});": OVERLAP,
    "Div(big, big[64], big, 64, 4, {1, 1, 1, 0, 8, 0});": OVERLAP,
    "Axpy(big, big[64], 2.0F, 64, 4, {1, 1, 0, 8});": None,
    f"Cast({HALVES}, big, {NARROW}, 1000);": None,
    f"Cast({HALVES}, big, {NARROW}, 64, 4, {{1, 1, 4, 8}});": None,
    f"Cast(big, {HALVES}, {WIDEN}, 256);": OVERLAP,
    f"Cast(big, {HALVES}, {WIDEN}, 64, 4, {{1, 1, 8, 4}});": OVERLAP,
    f"Cast(big, {HALVES}[256], {WIDEN}, 256);": None,
    f"Cast(big, {HALVES}[256], {WIDEN}, 64, 4, {{1, 1, 8, 4}});": None,
    f"Cast(big, {HALVES}[224], {WIDEN}, 256);": OVERLAP,
    "for (int i = 0; i < 1000; ++i) DataCopy(x, y, 7 + (i % 2));": ROUNDED,
    "DataCopy(x, y, 16);": None,
    f"{TAKEN} queue.EnQue(t);": QUEUE,
    f"{TAKEN} pipe.InitBuffer(queue, 1, 32);": QUEUE,
    "pipe.InitBuffer(buffer, 32); pipe.InitBuffer(buffer, 32);": QUEUE,
    f"{TAKEN} pipe.Reset(); pipe.InitBuffer(queue, 1, 32); queue.AllocTensor<half>();": None,
}


@pytest.mark.parametrize("chip", CHIPS)
def test_rules_that_let_the_kernel_go_on(shell, chip):
    lines = write_kernel(shell, RULES)
    shell.succeed(f"bisheng faulty.asc --npu-arch={chip} -O1 -o faulty")
    for statement, line in lines.items():
        result = shell.run("./faulty", str(line), "1")
        expected = [(line, *RULES[statement])] if RULES[statement] else []
        assert findings(result.stderr) == expected, statement
        assert (result.returncode, result.stdout) == (RULES[statement] == OVERLAP, "0 0 0 0\n")
