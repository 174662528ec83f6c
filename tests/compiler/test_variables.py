import re

import pytest


def listed_objects(errors):
    notes = re.findall(r"a\.mlu:(\d+): note: '(.*)' takes (\d+) bytes", errors)
    return [(int(line), name, int(size)) for line, name, size in notes]


def test_overflow_lists_each_object(bang):
    errors = bang.refuse("""namespace n { __nram__ char whole_file[200000]; }
    __nram__ char unused[999999];
    template <int N> __mlu_func__ void sized() { __nram__ char t[N]; t[0] = 0; }
    __mlu_func__ void helper() { static __nram__ char kept[64]; kept[0] = 0; }
    __mlu_global__ void k(int* out) {
      { __nram__ float tile[32000]; tile[0] = 0; }
      { __nram__ half tile[64000]; tile[0] = 0; }
      __nram__ char tile2[128], entry[256]; n::whole_file[0] = tile2[0] + entry[0];
      { int plain[16]; __bang_write_zero(plain, 16); }
      { int plain[32]; __bang_write_zero(plain, 32); }
      sized<100032>(); sized<1024>(); helper();
    }""")
    assert "a.mlu:5: error: kernel 'k' needs 557696 bytes of NRAM, but mtp_592 has " in errors
    assert sorted(listed_objects(errors)) == [
        (1, "whole_file", 200000),
        (3, "t", 1024),
        (3, "t", 100032),
        (4, "kept", 64),
        (6, "tile", 128000),
        (7, "tile", 128000),
        (8, "entry", 256),
        (8, "tile2", 128),
        (9, "plain", 64),
        (10, "plain", 128),
    ]


def test_a_large_plain_array_takes_nram(bang):
    errors = bang.refuse("""__mlu_global__ void k(int* out) {
      float plain[200000]; plain[out[0]] = 1; out[1] = plain[out[2]];
    }""")
    assert listed_objects(errors) == [(2, "plain", 800000)]


@pytest.mark.parametrize("flags", ["", "-fsyntax-only"])
def test_each_memory_and_kernel_is_judged_alone(bang, flags):
    code = """__wram__ char weights[1 << 22];
    __mlu_shared__ char shared[1 << 23];
    __mlu_global__ void fits() { __nram__ char a[400000]; a[0] = 0; }
    __mlu_global__ void k(int* out) { __nram__ char b[400000]; out[0] = weights[0] + shared[0]; }"""
    errors = bang.refuse(code, flags)
    assert re.findall(r"kernel '(\w+)' needs \d+ bytes of (\w+)", errors) == [
        ("k", "WRAM"),
        ("k", "SRAM"),
    ]
    assert listed_objects(errors) == [(1, "weights", 1 << 22), (2, "shared", 1 << 23)]


@pytest.mark.parametrize("flags", ["-O0", "-O3"])
def test_each_task_starts_from_the_initialisers(bang, flags):
    code = """__nram__ int ones[2] = {1, 2}, zeros[2] = {};
    template <int N> __nram__ int of_template[1] = {N};
    template <class T> struct Holder { static __nram__ T member[1]; };
    template <class T> __nram__ T Holder<T>::member[1] = {6};
    template <int N> __mlu_func__ int& kept() { static __nram__ int s[1] = {N}; return s[0]; }
    __mlu_global__ void k(int* out) {
      static __nram__ int static_zeros[2] = {0};
      __nram__ int local[2] = {3, 4}, local_zeros[64] = {0};
      auto in_lambda = []() -> int& { static __nram__ int s = 8; return s; };
      int* all[] = {ones + 1, zeros + 1, static_zeros + 1, local + 1, local_zeros + 63, &kept<5>(),
                    Holder<int>::member, of_template<7>, &in_lambda()};
      for (int i = 0; i < 9; ++i) __bang_atomic_reduce_add(out + i, (*all[i])++);
    }"""
    assert bang.run(code, f"{flags} -DTASKS=100") == [200, 0, 0, 400, 0, 500, 600, 700, 800]


def test_nram_is_per_core_and_sram_per_cluster(bang):
    code = """__nram__ int a[1], b[1];
    __nram__ int* chosen = nullptr;
    __mlu_shared__ int shared[4];
    struct Pair { int* p; int n; };
    __mlu_global__ void k(int* out) {
      int* both[] = {a, b};
      const Pair pairs[] = {{a, 1}, {b, 2}};
      if (__is_ipu()) { *both[0] = taskId; *pairs[1].p = 10 * taskId; shared[coreId] = taskId; }
      if (__is_ipu()) chosen = both[taskId % 2];
      __sync_cluster();
      if (__is_ipu()) out[taskId] = 100 * shared[3 - coreId] + *chosen;
    }"""
    assert bang.run(code, "-DTASKS=4") == [300, 210, 102, 30]


def test_device_variables_last_between_kernels(bang):
    code = """__mlu_device__ int counter = 5;
    __mlu_const__ int table[2] = {7, 8};
    const int plain_table[2] = {9, 10};
    __mlu_global__ void first() { counter += 1; }
    __mlu_global__ void k(int* out) {
      out[0] = counter;
      __nram__ int tile[4];
      __memcpy(tile, table, 8, GDRAM2NRAM);
      __memcpy(tile + 2, plain_table, 8, GDRAM2NRAM);
      __memcpy(out + 1, tile, 16, NRAM2GDRAM);
    }"""
    launches = "first<<<dim, type, queue>>>(); k<<<dim, type, queue>>>(out);"
    assert bang.run(code, launches=launches) == [6, 7, 8, 9, 10]


def test_plain_locals_are_operands(bang):
    code = """__mlu_func__ void twice(int* p) { __bang_add(p, p, p, 2); }
    struct Tile { int a[1]; void store(int* out) { __memcpy(out, a, 4, NRAM2GDRAM); } };
    __mlu_global__ void k(int* out) {
      Tile{{11}}.store(out + 9);
      int direct[2] = {1, 2}, by_helper[2] = {3, 4}, by_pointer[2] = {5, 6}, scalar = 7;
      int left[1] = {8}, right[1] = {9}, captured[1] = {10};
      int* p = by_pointer;
      twice(by_helper);
      __memcpy(out, direct, 8, NRAM2GDRAM);
      __memcpy(out + 2, by_helper, 8, NRAM2GDRAM);
      __memcpy(out + 4, p, 8, NRAM2GDRAM);
      __memcpy(out + 6, &scalar, 4, NRAM2GDRAM);
      __memcpy(out + 7, taskId ? left : right, 4, NRAM2GDRAM);
      [&] { __memcpy(out + 8, captured, 4, NRAM2GDRAM); }();
    }"""
    assert bang.run(code) == [1, 2, 6, 8, 5, 6, 7, 9, 10, 11]


@pytest.mark.parametrize(
    ("scope", "body", "message"),
    [
        ("int total;", "out[0] = total;", "2:44: error: a kernel uses 'total', which is a host"),
        ("int total; int* const all[] = {&total};", "*all[taskId] = 1;", "uses 'total', which"),
        ("extern __nram__ int far[];", "out[0] = far[0];", "'far', which is not defined in this"),
        ("__nram__ int a[1]; int* const all[] = {a};", "*all[taskId] = 1;", "address of 'a' in"),
        ("", "__nram__ int a[taskId + 1]; a[0] = 1;", "needs a constant size"),
        ("", "static __nram__ int id = taskId;", "'id' needs a constant initialiser"),
        ("int f(); __mlu_device__ int d = f();", "*out = d;", "'d' needs a constant initialiser"),
        (
            "void f(int* p) { int a[1] = {*p}; if (*p) f(p + 1); __memcpy(p, a, 4, NRAM2GDRAM); }",
            "f(out);",
            "a.mlu:1: error: the on-chip variable 'a' in a recursive function is not supported",
        ),
    ],
)
def test_refused(bang, scope, body, message):
    assert message in bang.refuse(f"{scope}\n__mlu_global__ void k(int* out) {{ {body} }}")
