import re

import pytest

KERNELS = """#define CONFIG dim, type, queue
#define LAUNCH(kernel, ...) kernel<<<CONFIG>>>(__VA_ARGS__)
#define PASTE(suffix, at) \\
  set_##suffix<<<dim, type, \\
                 queue>>>(at)
template <class T> struct Box { T value; };
template <class T, int N = 0> __mlu_global__ void set(int* out, T value) { *out = value + N; }
template <class B> __mlu_global__ void boxed(int* out, B box) { *out = box.value; }
namespace a::b { __mlu_entry__ void k(int* out, int value = 4) { *out = value; } }
namespace { __mlu_global__ void over(int* out, int) { *out = 5; } }
static __mlu_global__ void over(int* out, float) { *out = 6; }
extern "C" __mlu_global__ void set_eight(int* out) { *out = 8; }
int next(int* out, cnrtQueue_t queue) {
  set<<<cnrtDim3_t{1, 1, 1}, cnrtFuncTypeBlock, queue>>>(out, 12);
  return 13;
}
"""

LAUNCHES = """
  set<<<dim, type, queue>>>(out, 1);
  set<int, (3 > 2)><<<dim, type, queue>>>(out + 1, 1);
  boxed<Box<int>><<<dim, type, queue>>>(out + 2, {3});
  ::a::b::k  // <<< in a comment
      <<<dim,
         type, queue>>>
      (out + 3);
  if (dim.x) over<<<CONFIG>>>(out + 4, 0); else over<<<CONFIG>>>(out, 0);
  over<<<dim, dim.x >> 1 ? type : type, queue>>>(out + 5, 0.0F);
  LAUNCH(set<half>, out + 6, 7);
  PASTE(eight, out + 7);
  void (*table[])(int*, int) = {a::b::k, set<int>};
  table[0]<<<CONFIG>>>(out + 8, 9);
  (*table[1])<<<CONFIG>>>(out + 9, 10);
  [&](auto value) { set<<<CONFIG>>>(out + 10, value); }(11);
  set<<<CONFIG>>>(out + 12, next(out + 11, queue));
  if (dim.x) (table[0])<<<CONFIG>>>(out + 13, 14);
  int rows[] = {1};
  table[rows[0]]<<<{1, 1, 1}, type, queue>>>(out + 14, 15);
"""


def test_forms(bang):
    assert bang.run(KERNELS, launches=LAUNCHES) == list(range(1, 16))


@pytest.mark.parametrize("flags", ["-O0", "-O3"])
def test_arguments(bang, flags):
    code = """struct Small { char c; half h; };
    struct Pair { float x, y; long n; };
    struct alignas(64) Large { int values[40]; };
    struct Empty {};
    enum class Mode : char { kThree = 3 };
    __mlu_global__ void k(bool yes, half h, Mode mode, Small small, Empty, int8_t negative,
                          Pair pair, Large large, bfloat16_t b, double d, Pair last, int* out) {
      const int all[] = {yes, int(h), int(mode), small.c, int(small.h), negative, int(pair.y),
                         int(pair.n), large.values[39], int(b), int(d), int(last.n)};
      for (int value : all) *out++ = value;
    }"""
    launches = """Large large; large.values[39] = 9;
    k<<<dim, type, queue>>>(true, 2, Mode::kThree, {4, 5}, {}, -6, {0, 7, 8}, large, 10, 11,
                            {0, 0, 12}, out);
    large.values[39] = 0;"""
    assert bang.run(code, flags, launches=launches) == [1, 2, 3, 4, 5, -6, 7, 8, 9, 10, 11, 12]


def test_kernels_of_other_files(shell, bang):
    shared = """template <int N> __mlu_global__ void both(int* out) { *out = N; }
    static __mlu_global__ void own(int* out) { *out = VALUE; }
    __nram__ int tile[4];
    __mlu_global__ void far(int* out, cnrtDim3_t dim);
    void from_b(int* out, cnrtQueue_t queue);
    """
    shell.write("shared.h", shared)
    shell.write(
        "b.mlu",
        """#define VALUE 4
        #include "shared.h"
        __mlu_global__ void far(int* out, cnrtDim3_t dim) { tile[0] = dim.z; *out = tile[0]; }
        void from_b(int* out, cnrtQueue_t queue) {
          own<<<{1, 1, 1}, cnrtFuncTypeBlock, queue>>>(out);
          both<5><<<{1, 1, 1}, cnrtFuncTypeBlock, queue>>>(out + 1);
        }""",
    )
    launches = """far<<<dim, type, queue>>>(out, dim); own<<<dim, type, queue>>>(out + 1);
    both<5><<<dim, type, queue>>>(out + 2); from_b(out + 3, queue);"""
    code = '#define VALUE 2\n#include "shared.h"'
    assert bang.run(code, "b.mlu", launches=launches) == [1, 2, 5, 4, 5]


@pytest.mark.parametrize(
    ("launches", "message"),
    [
        ("plain<<<dim, type, queue>>>(out);", r"a\.mlu:15:3: error: .*not a kernel"),
        ("k(out);", r"error: kernel .?k.? was called without <<<"),
    ],
)
def test_launch_and_kernel_go_together(shell, bang, launches, message):
    bang.build("void plain(int*) {}\n__mlu_global__ void k(int*) {}", launches=launches)
    assert re.search(message, shell.fail("./a").stderr)


def test_bad_signatures(bang):
    code = """__mlu_global__ int returns() { return 0; }
    template <class T> __mlu_global__ void refers(T& value) {}
    struct Owner { ~Owner(); };
    __mlu_global__ void owns(Owner owner) {}"""
    errors = bang.refuse(code, launches="refers<<<dim, type, queue>>>(dim);")
    assert re.search(r"a\.mlu:1:20: error: a kernel must return void", errors)
    assert sorted(re.findall(r"a\.mlu:(\d+):\d+: error: a kernel's arguments", errors)) == [
        "2",
        "4",
    ]
