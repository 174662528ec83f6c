import re

import pytest


@pytest.mark.parametrize("flags", ["-O0", "-O3"])
def test_ordinary_cpp(shell, bang, flags):
    code = """#include <bang.h>
    #include <algorithm>
    #include <array>
    #include <cmath>
    #include <cstdio>
    #include <limits>
    __mlu_func__ int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
    struct Base { virtual int id() const { return 1; } };
    struct Derived : Base { int id() const override { return taskDim + 1; } };
    struct Guard { int* p; ~Guard() { *p = 9; } };
    __mlu_global__ void k(int* out) {
      Guard guard{out + 7};
      __nram__ int tile[3];
      auto set = [&](int i, auto value) { tile[i] = value + taskId; };
      set(0, 3); set(1, 1.5); set(2, 2);
      std::sort(tile, tile + 3);
      std::array<int, 2> pair = {4, 5};
      std::swap(pair[0], pair[1]);
      const Base& base = Derived();
      out[0] = fib(10 + taskId);
      out[1] = 100 * tile[0] + 10 * tile[1] + tile[2];
      out[2] = std::min(taskDim, 5) + std::max({taskId, 7}) + std::clamp(pair[0], 0, 9);
      out[3] = std::sqrt(16.0F * taskDim) + std::pow(2.0, taskDim) + std::abs(-taskDim);
      out[4] = std::isinf(std::numeric_limits<float>::infinity() * taskDim);
      out[5] = base.id();
      out[6] = half(2048) + half(taskDim) + half(taskDim);
      printf("%.2f %.1f %d\\n", half(1.25), bfloat16_t(2.5), taskDim);
      __bang_printf("%.2f\\n", half(0.75));
      std::printf("no arguments\\n");
    }"""
    assert bang.run(code, flags) == [55, 123, 13, 7, 1, 2, 2048, 9]
    assert shell.succeed("./a").stdout.startswith("1.25 2.5 1\n0.75\nno arguments\n")


def test_assert(shell, bang):
    code = "#include <bang.h>\n__mlu_global__ void k(int* out) {\n  assert(taskId != 1);\n}"
    bang.build(code, "-DTASKS=2")
    assert re.search(r"a\.mlu:3:3: error: .*taskId != 1", shell.fail("./a").stderr)
    assert bang.run(code, "-DTASKS=2 -DNDEBUG") == []


def test_host_and_device_views(bang):
    code = """#if __BANG_ARCH__ >= 300
    #define ARCH __BANG_ARCH__
    #elif !defined(__BANG_ARCH__)
    #define ARCH -1
    #endif
    #warning once
    inline int arch() { return ARCH; }
    __mlu_global__ void k(int* out, int host) { out[0] = arch(); out[1] = host; }"""
    launches = "k<<<dim, type, queue>>>(out, arch());"
    errors = bang.build(code, "--bang-mlu-arch=mtp_372 -O0 -g", launches=launches).stderr
    assert errors.count("warning: once") == 1
    assert bang.results() == [372, -1]


def test_a_kernel_has_the_same_arguments_in_both_views(bang):
    code = """struct Arguments {
    #ifdef __BANG_ARCH__
      int more[8];
    #endif
      int values[8];
    };
    __mlu_global__ void k(Arguments arguments) {}"""
    errors = bang.refuse(code, launches="k<<<dim, type, queue>>>({});")
    assert "a.mlu:7: error: the arguments of kernel 'k' differ between host and device" in errors


def test_host_functions_in_kernels(bang):
    errors = bang.refuse("""#include <stdlib.h>
    int elsewhere();
    __mlu_global__ void other() {}
    __mlu_global__ void k(int* out) {
      out[0] = rand();
      out[1] = elsewhere();
      cnrtFree(out);
      other<<<{1, 1, 1}, cnrtFuncTypeBlock, nullptr>>>();
    }""")
    assert re.findall(r"a\.mlu:(\d+):\d+: error: a kernel calls '(\w+)", errors) == [
        ("5", "rand"),
        ("6", "elsewhere"),
        ("7", "cnrtFree"),
    ]
    assert re.search(r"a\.mlu:8:\d+: error: a kernel cannot launch a kernel", errors)


@pytest.mark.parametrize(
    ("use", "name"),
    [("*p = taskId;", "taskId"), ("__bang_write_zero(p, 4);", "__bang_write_zero")],
)
def test_device_code_on_the_host(bang, use, name):
    errors = bang.refuse(f"void helper(int* p) {{ {use} }}", launches="helper(host);")
    assert re.search(rf"a\.mlu:1:\d+: error: host code uses '{name}", errors)


def test_device_code_reached_through_a_pointer_stops_the_host(shell, bang):
    code = "void helper(int* p) { *p = taskId; }\nvoid (*volatile call)(int*) = helper;"
    bang.build(code, launches="call(host);")
    assert re.search(r"a\.mlu:1:\d+: error: .*taskId", shell.fail("./a").stderr)


@pytest.mark.parametrize("flags", ["-O0", "-O3"])
def test_polling_gives_way(bang, flags):
    code = """__mlu_func__ int peek(const int* flag) { return *flag; }
    __mlu_func__ void await(const int* flag) { while (*flag == 0) {} }
    __mlu_global__ void k(int* out) {
      if (__is_mpu()) return;
      if (taskId == 1) {
        for (int i = 0; i < 14; i += 2) { await(out + i); out[i + 1] = 1; }
      } else if (taskId == 0) {
        out[0] = 1; while (!out[1]);
        out[2] = 1; await(out + 3);
        out[4] = 1; do {} while (peek(out + 5) != 1);
        out[6] = 1; for (int i = 0; i < 1 << 30; ++i) if (out[7]) { out[14] = 2; break; }
        out[8] = 1; again: if (!out[9]) goto again;
        out[10] = 1; for (long spins = 0; !out[11] || spins < 0; ++spins);
        out[12] = 1; for (unsigned i = 0; i < 1; i += 2) i -= out[13] ? 0 : 2;
      }
    }"""
    assert bang.run(code, f"{flags} -DTASKS=4") == [1] * 14 + [2]


def test_counted_loops_vectorise(shell):
    code = """__nram__ float tile[4096];
    __mlu_global__ void k(float* out, int n) {
      for (int i = 0; i < n; ++i) tile[i] = out[i] * 2;
      for (int row = taskId; row < n; row += taskDim)
        for (size_t i = 0; i < 1024; i++) out[row * 1024 + i] += tile[i];
    }"""
    shell.write("a.mlu", code)
    text = shell.succeed("cncc a.mlu -S -emit-llvm -o -").stdout
    assert re.search(r"fmul <\d+ x float>", text)
    assert re.search(r"fadd <\d+ x float>", text)
    assert "twinpu_yield" not in text


def test_a_vector_function_that_is_called_directly_takes_its_turn(build):
    helpers = """__simd_vf__ void add(__ubuf__ int* p, int8_t addend) {
      Reg::RegTensor<int> r;
      Reg::MaskReg all = Reg::CreateMask<int>();
      Reg::LoadAlign(r, p); Reg::Adds(r, r, addend, all); Reg::StoreAlign(p, r, all);
    }"""
    body = """LocalTensor<int> t(TPosition::VECCALC, 0, 64);
    GlobalTensor<int> g; g.SetGlobalBuffer(z);
    WaitFlag<HardEvent::MTE2_V>(EVENT_ID0);
    add((int*)t.GetPhyAddr(), -n);
    DataCopy(t, g, 64);
    SetFlag<HardEvent::MTE2_V>(EVENT_ID0);
    SetFlag<HardEvent::V_MTE3>(EVENT_ID0); WaitFlag<HardEvent::V_MTE3>(EVENT_ID0);
    DataCopy(g, t, 64);"""
    cases = build("ascend", [body], helpers=helpers)
    assert cases.findings(body) == []
    assert cases.run(body).stdout.split()[:65] == ["-100"] * 64 + ["0"]


def test_registers_stay_in_vector_functions(shell):
    code = """#include "kernel_operator.h"
    __aicore__ void helper() { AscendC::Reg::CreateMask<float>(); }
    __simd_vf__ int answer() { return 1; }
    __global__ __vector__ void k() { helper(); answer(); }"""
    shell.write("a.asc", code)
    errors = shell.fail("bisheng -c a.asc --npu-arch=dav-3510").stderr
    assert re.search(r"a.asc:2:\d+: error: CreateMask can be called only in a vector f", errors)
    assert re.search(r"a.asc:4:\d+: error: 'answer' is a vector function, so it cannot", errors)
