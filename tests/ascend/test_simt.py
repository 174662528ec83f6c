"""SIMT, the debugging calls, and the ways to compile and start a kernel."""

import json
import re
import struct
from pathlib import Path

import pytest

PROGRAMS = Path(__file__).parent / "programs"
BISHENG = "bisheng --npu-arch=dav-3510"


@pytest.mark.parametrize(
    ("name", "flags"),
    [("simt", "-O0"), ("simt", "-O2"), ("simt_math", "-O0"), ("simt_host", "-O2 --enable-simt")],
)
def test_sweep(shell, name, flags):
    shell.succeed(f"{BISHENG} {PROGRAMS / name}.asc {flags} -o sweep")
    assert re.fullmatch(r"[1-9]\d+ checks passed\n", shell.succeed("./sweep").stdout)
    if name == "simt_host":
        steps = json.loads((shell.folder / "model.json").read_text())
        assert [step["stream"] for step in steps] == [0, 0, 1, 1, 1, 0, 0]


FAULTY = """
#include "acl/acl.h"
#include "simt_api/asc_simt.h"
#include "simt_api/cooperative_groups.h"
#include "utils/debug/asc_assert.h"
namespace cg = cooperative_groups;
__global__ __launch_bounds__(128) void faulty(int line, int* gm) {
  __ubuf__ int fixed[8];
  extern __ubuf__ int dynamic[];
  const int t = threadIdx.x;
%s}
int main(int, char** argv) {
  void* gm = nullptr;
  aclrtSetDevice(0);
  aclrtMalloc(&gm, 128, ACL_MEM_MALLOC_HUGE_FIRST);
  faulty<<<atoi(argv[2]), atoi(argv[3]), atoi(argv[4]), nullptr>>>(atoi(argv[1]), (int*)gm);
  aclrtSynchronizeDevice();
}
"""
FAULTS = {
    "gm[t] = 1;": r"thread 40 writes bytes \[160, 164\)",
    "fixed[t] = 1;": r"writes bytes \[32, 36\) of 'fixed'",
    "dynamic[t] = 1;": "writes bytes",
    "asc_atomic_add(gm + 40, 1);": r"asc_atomic_add .* bytes \[160, 164\)",
    "asc_stcg(fixed, 1);": "must be in GM",
    "asc_shfl(t, 0, 12);": "width = 12",
    "if (t < 32) asc_syncthreads();": "waits for 64 threads, of which 32 have ended",
    "auto g = cg::coalesced_threads(); if (t % 2) g.shfl(t, 1);": "not reached by the lanes",
    "cg::tiled_partition<128>(cg::this_thread_block());": "cannot part 64 threads",
    "assert(t != 9);": "assert in thread 9 failed: t != 9",
    "__trap();": "__trap in thread 0 is called",
}
LAUNCHES = {
    "1 129 0": r"asks for 129 threads, but the function's bounds are \[1, 128\]",
    "1 0 0": "asks for 0 threads",
    "65536 1 0": "65536 blocks",
    "1 1 230000": "230000 of dynamic UB, but dav-3510 has 221184 beside the SIMT cache",
}


def test_faults_of_threads_and_their_launches(shell):
    source = FAULTY % "".join(f"  if (line == __LINE__) {{ {fault} }}\n" for fault in FAULTS)
    shell.write("faulty.asc", source)
    shell.succeed(f"{BISHENG} faulty.asc --enable-simt -O1 -o faulty && ./faulty 0 2 128 64")
    for fault, message in FAULTS.items():
        line = source[: source.index(fault)].count("\n") + 1
        errors = shell.fail(f"./faulty {line} 1 64 64").stderr
        assert re.search(rf"faulty\.asc:{line}:\d+: error: .*{message}", errors), errors
    for launch, message in LAUNCHES.items():
        assert re.search(message, shell.fail(f"./faulty 0 {launch}").stderr)


@pytest.mark.parametrize(
    ("flags", "code", "message"),
    [
        ("dav-3510", "__simt_vf__ void f() {} KERNEL { f(); }", "cannot be called directly"),
        ("dav-2201", "__simt_vf__ void f() {} KERNEL { f(); }", "not available on dav-2201"),
        ("dav-2201 --enable-simt", "", "not available on dav-2201"),
        ("dav-2201", "KERNEL { asc_mark_stamp(1); }", "not available on dav-2201"),
        ("dav-3510", "KERNEL { AscendC::CheckLocalMemoryIA({}); }", "not available on dav-3510"),
    ],
)
def test_what_does_not_compile(shell, flags, code, message):
    kernel = code.replace("KERNEL", "__global__ __vector__ void k()")
    shell.write("a.asc", f'#include "kernel_operator.h"\n{kernel}')
    assert message in shell.fail(f"bisheng -c a.asc --npu-arch={flags}").stderr


DEBUGGING = r"""
#include "acl/acl.h"
#include "kernel_operator.h"
#include "tikicpulib.h"
#include "utils/log/asc_cpu_log.h"
using namespace AscendC;
__simd_vf__ void in_vector_function(__ubuf__ int* ub) {
  Reg::RegTensor<int> r;
  Reg::LoadAlign(r, ub);
  printf("vf %d\n", 1);
  asc_dump_reg<int>(r, 5, 2);
}
__simt_vf__ void in_threads() { printf("thread %d %.1f\n", threadIdx.x, half(0.5)); }
__global__ __vector__ void show(GM_ADDR memory) {
  const int64_t start = GetSystemCycle(), ticks = clock();
  GlobalTensor<int> gm;
  gm.SetGlobalBuffer((int*)memory);
  LocalTensor<int> ub(TPosition::VECCALC, 64, 16);
  MetricsProfStart();
  TRACE_START(TraceId::USER_DEFINE_1);
  DataCopy(ub, gm, 16);
  TRACE_STOP(TraceId::USER_DEFINE_1);
  MarkStamp<PIPE_V, 3>();
  MetricsProfStop();
  PipeBarrier<PIPE_ALL>();
  const uint32_t shape[] = {2, 2};
  DumpTensor(ub, 1, 3, ShapeInfo(2, shape));
  DumpAccChkPoint(gm, 2, 8, 2);
  asc_dump_ubuf((__ubuf__ int*)ub.GetPhyAddr(), 3, 1);
  asc_dump((__gm__ uint8_t*)memory, 4, 5);
  asc_vf_call<in_vector_function>((__ubuf__ int*)ub.GetPhyAddr());
  asc_vf_call<in_threads>(dim3(2));
  ub.Print(10);
  gm(0) = ub.ToFile("ub.bin") == 0 && GetSystemCycle() > start && clock() > ticks;
  PrintTimeStamp(70000);
}
int main() {
  int* memory = (int*)GmAlloc(64);
  for (int i = 0; i < 16; ++i) memory[i] = i * i;
  SetKernelMode(KernelMode::AIV_MODE);
  ICPU_RUN_KF(show, 1, (uint8_t*)memory);
  ASC_CPU_LOG_DEBUG("hidden");
  ASC_CPU_LOG_WARNING("result %d", memory[0]);
  GmFree(memory);
}
"""
SHOWN = """\
DumpTensor: desc=1, addr=0x40, data_type=int32, position=UB, dump_size=3
shape is [2, 2], dumpSize is 3, data is not enough.
[[0,1],
[4,-]]
DumpTensor: desc=2, addr=N, data_type=int32, position=GM, dump_size=2
[64, 81]
DumpTensor: desc=3, addr=0x40, data_type=int32, position=UB, dump_size=1
[0]
DumpTensor: desc=4, addr=N, data_type=uint8, position=GM, dump_size=5
[0, 0, 0, 0, 1]
vf 1
DumpTensor: desc=5, addr=0x0, data_type=int32, position=REG, dump_size=2
[0, 1]
thread 0 0.5
thread 1 0.5
0000: 0 1 4 9 16 25 36 49
0008: 64 81
descId is 70000, rsv is 0, timeStamp is N, pcPtr is 0, entry is 0.
"""


def test_dumps_clocks_and_cpu_debugging(shell):
    shell.write("show.asc", DEBUGGING)
    build = f"{BISHENG} show.asc --run-mode=cpu -DASCENDC_TIME_STAMP_ON -o show"
    shell.succeed(build)
    result = shell.succeed("./show", ASCEND_GLOBAL_LOG_LEVEL="2")
    shown = result.stdout.replace("[AIV Block 0/1] ", "")
    assert re.sub(r"0x\w{8,}|\d{8,}", "N", shown) == SHOWN
    assert re.fullmatch(r"\[WARNING\] show\.asc:\d+ main: result 1\n", result.stderr)
    squares = [i * i for i in range(16)]
    assert (shell.folder / "ub.bin").read_bytes() == struct.pack("16i", *squares)
    assert "desc" not in shell.succeed(f"{build} -DASCENDC_DUMP=0 && ./show").stdout


CALLER = r"""
#include "acl/acl.h"
#include "kernel_operator.h"
using namespace AscendC;
extern __aicore__ void fill(LocalTensor<int> ub);
__global__ __vector__ void caller(int count) {
  LocalTensor<int> ub(TPosition::VECCALC, 0, 49088);
  fill(ub);
  DumpTensor(ub[48000], 0, count);
}
int main(int, char** argv) {
  if (aclInit(argv[2]) != ACL_SUCCESS) return 1;
  aclrtSetDevice(0);
  caller<<<1, 0, nullptr>>>(atoi(argv[1]));
  aclrtSynchronizeDevice();
}
"""


def test_separate_compilation_the_whole_ub_and_the_size_of_dumps(shell):
    shell.write("caller.asc", CALLER)
    shell.write(
        "fill.asc",
        '#include "kernel_operator.h"\n'
        "__aicore__ void fill(AscendC::LocalTensor<int> ub) { AscendC::Duplicate(ub, 7, 49088); }",
    )
    bisheng = "bisheng --npu-soc=Ascend910B1 --cce-disable-asc-reserved-ubuf"
    shell.succeed(f"{bisheng} -dc caller.asc && {bisheng} -dc fill.asc && {bisheng} *.o -o program")
    result = shell.succeed("./program 2")
    assert (result.stdout.splitlines()[-1], result.stderr) == ("[7, 7]", "")
    shell.write("small.json", '{"simd_printf_fifo_size_per_core": 1024}')
    assert "given 1028 bytes and the card keeps 1024" in shell.succeed("./program 257 s*n").stderr
    shell.write("other.json", '{"dump": {}}')
    assert "'dump' is not supported by twinpu" in shell.fail("./program 2 other.json").stderr
