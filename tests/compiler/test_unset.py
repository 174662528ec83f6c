"""Unset data is followed through scalar and Reg code to where it matters, and is silent before."""

import pytest

LEVELS = pytest.mark.parametrize("flags", ["-O2", "-g"])

HELPERS = """#include <algorithm>
#include <string.h>
struct Padded { char small; int large; };
struct Bits { unsigned a : 3, b : 5; };
[[gnu::noinline]] int peek(const int* p) { return *p; }
[[gnu::noinline]] int second(int, int b) { return b; }
[[gnu::noinline]] int relu(int value) { return value > 0 ? value : 0; }
[[gnu::noinline]] void put(int* p, int value) { *p = value; }"""

DECIDES = {
    "if (u[0] > 0) z[0] = 1;": "branches on",
    "int sum = 0; for (int i = 0; i < n; ++i) sum += u[i]; if (sum) z[0] = 1;": "branches on",
    "int most = u[0] > 0 ? 1 : n; if (most > 5) z[0] = 1;": "branches on",
    "for (int i = 0; i < (u[0] & 3); ++i) z[i] = 1;": "branches on",
    'if (sqrtf(u[0]) > 0) printf("");': "branches on",
    "z[0] = x[u[0] & 7];": "takes an address from",
    "__memcpy(z, x, 4 + (u[0] & 4), GDRAM2GDRAM);": "__memcpy takes an argument from",
    "__memcpy(z, x + (u[0] & 4), 4, GDRAM2GDRAM);": "__memcpy takes an argument from",
}
STORES = [
    "tile[0] = u[0] * 2 + 1;",
    "tile[0] = u[0] > 0 ? n : 0;",
    "tile[0] = std::max(u[0], n);",
    "for (int i = 0; i < n; ++i) tile[i] = x[i] + u[i];",
    "int scale = u[0]; for (int i = 0; i < n; ++i) tile[i] = x[i] * scale;",
    "for (int i = 0; i < n; ++i) tile[i] = u[x[i]];",
    "memcpy(tile, u, n);",
    "put(tile, relu(second(n, peek(u))));",
]
SILENT = [
    "tile[0] = relu(peek(u)); if (relu(n) + second(u[0], n) + peek(x)) z[0] = 1;",
    "for (int i = 0; i < n; ++i) tile[i] = u[i] > 0 ? u[i] : 0;",
    "int most = 0; for (int i = 0; i < n; ++i) if (u[i] > most) most = u[i]; tile[0] = most;",
    "tile[0] = std::min(u[0], u[1]);",
    "int unset = u[0]; z[0] = n > 0 ? x[0] : unset;",
    "__bang_write_value(tile, 128, u[0]);",
    "auto* p = (Padded*)u; p->small = 1; p->large = 2; Padded own = *p; if (own.small) z[0] = 1;",
    "auto* p = (Bits*)u; p->b = 2; if (p->b) z[0] = 1;",
    "for (int i = 0; i < n; ++i) { u[i] = 0; for (int k = 0; k < n; ++k) u[i] += k; z[i] = u[i]; }",
    "u[0] = 1; for (int i = 1; i < n; ++i) z[i] = u[i] = u[i - 1] + 1;",
]


@LEVELS
def test_scalar_code(build, flags):
    wanted = DECIDES | {f"{body} __sync(); if (tile[0]) z[0] = 1;": "branches" for body in STORES}
    cases = build("bang", [*wanted, *SILENT], flags, HELPERS, "__nram__ int tile[128], u[128];")
    for body, words in wanted.items():
        ((line, text, kind),) = cases.findings(body)
        assert (line, kind) == (cases.line(body), "uninitialized"), body
        assert words in text, body
    for body in SILENT:
        assert cases.findings(body) == [], body


REGISTERS = """template <class T>
__simd_vf__ void add(T* to, T* from, uint32_t added, uint32_t kept) {
  Reg::RegTensor<T> r;
  Reg::MaskReg computed = Reg::UpdateMask<T>(added), stored = Reg::UpdateMask<T>(kept);
  Reg::LoadAlign(r, from);
  Reg::Adds(r, r, 1, computed);
  Reg::StoreAlign(to, r, stored);
}
template <class T> void run(int* z, int set, int added, int kept) {
  LocalTensor<T> in(TPosition::VECCALC, 0, 128), out(TPosition::VECCALC, 1024, 128);
  for (int i = 0; i < 128; ++i) out(i) = 0;
  for (int i = 0; i < set; ++i) in(i) = i;
  PipeBarrier<PIPE_ALL>();
  asc_vf_call<add<T>>((T*)out.GetPhyAddr(), (T*)in.GetPhyAddr(), added, kept);
  PipeBarrier<PIPE_ALL>();
  for (int i = 0; i < 128; ++i) if (out(i)) z[i] = 1;
}"""


@LEVELS
def test_lanes_that_a_mask_drops(build, flags):
    silent = ["run<int>(z, 9, 9, 64);", "run<int>(z, 9, 64, 9);"]
    silent += ["run<int16_t>(z, 9, 9, 128);", "run<int16_t>(z, 9, 128, 9);"]
    loud = ["run<int>(z, 9, 10, 64);", "run<int>(z, 9, 64, 10);", "run<int16_t>(z, 9, 12, 128);"]
    cases = build("ascend", silent + loud, flags, REGISTERS)
    for body in silent:
        assert cases.findings(body) == [], body
    for body in loud:
        assert [kind for _, _, kind in cases.findings(body)] == ["uninitialized"], body
