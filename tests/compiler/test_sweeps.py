"""Checks that are hoisted out of loops announce exactly what the loops then do."""

import random
import re

HELPERS = """struct Shape { int* data; int rows, columns; };
__attribute__((noinline)) void fill(const Shape& shape) {
  for (int i = 0; i < shape.rows * shape.columns; ++i) shape.data[i] = i;
}
struct Filler : Shape {
  __attribute__((noinline)) void run() { for (int i = 0; i < rows; ++i) data[i] = i; }
};
template <auto kMethod> void call(Filler filler) { (filler.*kMethod)(); }"""

WHOLLY_SWEPT = [
    "for (int i = 0; i < n; ++i) z[i] = 2 * x[i] + i;",
    "for (int i = n; i >= 3; --i) z[i] = x[n - i];",
    "for (int i = taskId; i < 8 * n; i += taskDim + 2) z[i] = i;",
    "for (unsigned i = 5; i <= n * 4U; i += 3) z[i + 7U] = x[2 * i];",
    "for (uint16_t i = 0; i < 3 * n; i += 2) z[i * 3] = i;",
    "for (size_t i = n; i > 0; --i) z[i - 1] = i;",
    "for (int* p = z; p != z + n; ++p) *p = n;",
    "int i = 0; do z[i] = i; while (++i < n);",
    """for (int i = 0; i < n / 10; ++i) for (int j = 0; j < n / 5; ++j) {
      z[i * 20 + j] = 0;
      for (int k = 0; k < n / 20; ++k) z[i * 20 + j] += x[i * 5 + k] * x[k * 20 + j] + 1;
    }""",
    "for (int i = 0; i < n; ++i) for (int j = 0; j < n - 100; ++j) z[i] = 1; ",
    "for (int i = 0; i < 512; ++i) { z[i] = 1; for (int j = 0; j < n - 100; ++j) z[512] = 1; }",
    "for (int i = 0; i < 8; ++i) for (int j = i * n; j < i * n + n; ++j) z[j] = i;",
    "for (int i = 0; i < 8; ++i) for (int j = i; j < n; ++j) z[i * n + j] = i;",
    "for (int i = 0; i < 512; ++i) if (i > 6 && 2 * i < 7 * n) z[i] = x[i - 7];",
    "for (int i = 0; i < 900; ++i) { if (i < n) z[i] = 1; else z[i] = x[i]; }",
    "for (int i = 0; i < 900; ++i) { if (n == 7) z[i] = x[i]; else z[i + 1] = 2; }",
    "for (int i = 0; i < n; ++i) z[i] = x[i] > 0 ? x[i] : -1;",
    "for (int i = 0; i < n; ++i) { assert(i < 1000); z[i] = i; }",
    "for (int i = 0; i < n; ++i) memcpy(z + 4 * i, x + 3 * i, 12);",
    "for (int i = 0; i < 900; ++i) { z[i] = 1; if (i >= n) break; z[i] += x[i + 1] + 1; }",
    "for (int i = 0; i < n; ++i) { if (x[i] + i % 3) z[i] = 1; else z[i] = 2; }",
    "for (int i = 0; i < 9 * n + x[0]; ++i) z[x[1] + i] = i;",
    "int own[128]; for (int i = 0; i < n; ++i) z[i] = own[i] = i;",
    "fill({z, n / 10, 20});",
    "call<&Filler::run>({z, n});",
]
PARTLY_SWEPT = [
    """for (int i = 0; i < n; ++i) {
      int sum = 0;
      for (int j = -2; j <= 2; ++j) if (i + j >= 0 && i + j < n) sum += x[i + j] + j;
      z[i] = sum;
    }""",
    "for (int i = 0; i < 16; ++i) for (int j = 0; j < 8; ++j) if (i * 8 + j < n) z[i * 8 + j] = j;",
    """for (int r = 0; r < 9; ++r) for (int c = 0; c < n; ++c) for (int i = -1; i < 2; ++i)
      for (int j = -1; j < 2; ++j) {
        if (r + i < 0 || r + i >= 9 || c + j < 0 || c + j >= n) continue;
        z[r * n + c] += x[(r + i) * n + c + j] + 1;
      }""",
    "for (int i = 0; i < n; ++i) z[i] = x[x[i] + i % 3];",
    "for (int i = 0; i < n; ++i) if (x[i] + i % 2) z[i] = 1;",
    "for (int i = 0; i < n; ++i) { if (x[i] + i % 3) z[i] = 1; else z[i + n] = 2; }",
]
NOT_SWEPT = [
    "for (int i = 0; i < 9 * n - z[50]; ++i) z[i] = 30;",
    "for (int i = 0; i < n; ++i) z[i] = n > 100 ? z[((int*)(long)n)[0] + i] : 1;",
    "for (int i = 0; i < n / 50; ++i) z[i] = 1;",
    "for (int i = 0; i < n; ++i) { z[i] = 1; __sync(); }",
    "for (int i = 0; i < n; ++i) { if (x[i] + i > 50) break; z[i] = 1; }",
    "for (int i = 0; i < n; ++i) z[(uint8_t)(i + 200)] = 1;",
    "for (unsigned i = 0; i < n; ++i) z[(i + 0xFFFFFFF0U) % 1024] = 1;",
    "for (uint8_t i = 250; i != n; ++i) z[i] = 1;",
    "for (int i = 0; i < n; ++i) z[i] = ((volatile int*)x)[i];",
    "Shape s{z, n}; fill(s); for (int i = 0; i < s.rows; ++i) { z[i] = 1; s.rows -= i % 2; }",
]


def ways_of(cases, body):
    """How its accesses are announced, given that they are the same however that is."""
    actual, announced = cases.accesses(body, REFUSE="1"), cases.accesses(body)

    def touched(accesses, writes):
        return {(a.line, a.address, a.bytes) for a in accesses if ("writes" in a.traits) == writes}

    assert touched(announced, True) == touched(actual, True), body
    assert touched(announced, False) <= touched(actual, False), body
    assert touched(actual, False) <= touched(announced, False) | touched(announced, True), body
    checked = re.sub(r"spy .*\n", "", cases.run(body).stdout)
    assert checked == cases.run(body, TWINPU_CHECK="off").stdout, body
    return {access.how for access in announced}


def test_scalar_loops(build):
    empty = WHOLLY_SWEPT[9]
    bodies = WHOLLY_SWEPT + PARTLY_SWEPT + NOT_SWEPT
    cases = build("bang", bodies, "-include string.h", HELPERS, spy=True)
    for body in WHOLLY_SWEPT:
        assert ways_of(cases, body) == (set() if body == empty else {"swept"}), body
    for body in PARTLY_SWEPT:
        assert ways_of(cases, body) == {"swept", "probed"}, body
    for body in NOT_SWEPT:
        assert ways_of(cases, body) == {"probed"}, body


def test_tensors_and_registers(build):
    helpers = """struct Operator {
      TPipe pipe; TBuf<> buffer; GlobalTensor<int> out; uint32_t count;
      void Process() {
        LocalTensor<int> tile = buffer.Get<int>();
        for (uint32_t i = 0; i < count; ++i) tile(i) = i;
        for (uint32_t i = 0; i < count; ++i) out.SetValue(count + i, tile.GetValue(i));
      }
    };
    __simd_vf__ void fill(__ubuf__ int* to, uint16_t steps) {
      Reg::RegTensor<int> r;
      Reg::MaskReg all = Reg::CreateMask<int>();
      for (uint16_t i = 0; i < steps; ++i) Reg::StoreAlign(to + i * 64, r, all);
    }"""
    bodies = [
        """Operator op; op.count = n; op.out.SetGlobalBuffer(z);
        op.pipe.InitBuffer(op.buffer, 512); op.Process();""",
        "for (int i = GetBlockIdx(); i < n; i += GetBlockNum()) z[i] = i;",
        "__ubuf__ int tile[6400]; asc_vf_call<fill>(tile, n);",
    ]
    cases = build("ascend", bodies, helpers=helpers, spy=True)
    for body in bodies:
        assert ways_of(cases, body) == {"swept"}, body


def random_nest(rng, counters=()):
    """Counters stay within [0, 40], and indices within z."""

    def linear():
        terms = [f"{rng.randint(-2, 3)} * {name}" for name in counters]
        cast = rng.choice(["(int)"] * 12 + ["(uint8_t)", "(int8_t)", "(int16_t)"])
        return f"{cast}({' + '.join([*terms, str(rng.randint(-20, 20))])})"

    def guarded(statement):
        test = f"{linear()} {rng.choice(['<', '<=', '>', '>='])} {rng.choice(['n / 9', '9U'])}"
        return rng.choice([statement] * 3 + [f"if ({test}) {statement}"])

    if len(counters) == 3 or (len(counters) == 2 and rng.random() < 0.8):
        return guarded(f"z[400 + {linear()}] += x[400 + {linear()}] + 1;")
    name = "ijk"[len(counters)]
    low = rng.choice(["3", "3", "3", "n / 20", "taskDim + 2", *counters[-1:]])
    high, step = rng.choice(["36", "n / 3", "n - 60"]), rng.choice(["1", "1", "2", "taskDim"])
    loop = rng.choice(
        [
            f"{name} = {low}; {name} < {high}; {name} += {step}",
            f"{name} = {low}; {high} >= {name}; {name} += {step}",
            f"{name} = {high}; {name} > 2; {name} -= {step}",
            f"{name} = 0; {name} != {high}; ++{name}",
        ]
    )
    kind = rng.choice(["int", "int", "unsigned", "uint16_t", "long", "size_t"])
    early = rng.choice(["", "", "", f"if ({name} > 17) break;", f"z[{name}] = 1;"])
    return guarded(f"for ({kind} {loop}) {{ {early} {random_nest(rng, (*counters, name))} }}")


def test_random_nests(build):
    rng = random.Random(3)
    bodies = [random_nest(rng) for _ in range(30)]
    cases = build("bang", bodies, spy=True)
    assert sum("swept" in ways_of(cases, body) for body in bodies) >= 5
