"""Which loads count as waiting for another core. Each kernel here has one that reads x[1]."""

import pytest

HELPERS = """__mlu_func__ int peek(const int* p) { return *p; }
__attribute__((noinline)) void fetch(int& to, const int* p) { to = *p; }
struct Cursor { int at; };
__attribute__((noinline)) void reset(Cursor& cursor) { cursor.at = 0; }"""

POLLING = [
    "z[0] = *(volatile int*)(x + 1);",
    "z[0] = __atomic_load_n(x + 1, __ATOMIC_ACQUIRE);",
    "while (x[1] != 0) {}",
    "do {} while (peek(x + 1) != 0);",
    "int seen; do fetch(seen, x + 1); while (seen != 0);",
    "for (int i = 0; i < n; ++i) if (x[1] == 0) break;",
    "for (int round = 0; round < 2; ++round) while (x[round] != 0) {}",
    "bool done = false; while (!done) { if (x[1] == 0) done = true; }",
    "bool done = false; while (!done) { if (x[1] != 0) continue; done = true; }",
    "for (;;) if (x[1] == 0) { if (n > 0) break; }",
    "int sum; do { sum = 0; for (int i = 0; i < 4; ++i) sum += x[i]; } while (sum != 0);",
    "for (;;) { int sum = 0; for (int i = 0; i < 4; ++i) sum += x[i]; if (sum == 0) break; }",
    "__nram__ int copy[1]; do copy[0] = x[1]; while (copy[0] != 0);",
    "do __memcpy(x + 1, z, 4, GDRAM2GDRAM); while (x[1] == 5);",
]
NOT_POLLING = [
    "z[0] = x[1];",
    "for (int i = 0; i < n; ++i) if (x[i] != 0) break;",
    "int sum = 0; for (int i = 0; i < n; ++i) sum += x[1]; z[0] = sum;",
    "int sum = 0; for (int i = 0; i < x[1]; ++i) sum += i; z[0] = sum;",
    "while (x[1] != 0) z[0] += 1;",
    "while (x[1] != 0) __sync_all_ipu();",
    "Cursor cursor; reset(cursor); while (x[cursor.at] == 0 && cursor.at < 3) ++cursor.at;",
    "int seen = 0; while (x[0] != 0 || seen++ == 0) z[0] = x[1];",
]


@pytest.mark.parametrize("flags", ["-O2", "-g"])
def test_marks(build, flags):
    cases = build("bang", POLLING + NOT_POLLING, flags, HELPERS, spy=True)
    for body in POLLING + NOT_POLLING:
        marks = {
            "polls" in access.traits
            for access in cases.accesses(body)
            if access.address % 128 == 4 and "writes" not in access.traits
        }
        assert marks == {body in POLLING}, body
