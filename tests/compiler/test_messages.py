import re

import pytest

FAULTY = """// COMMENT
__mlu_global__ void k(int* out) {  // COMMENT
  __nram__ int tile[4]; /* COMMENT */
#define COPY(bytes) \\
  __memcpy(tile, out, bytes, GDRAM2NRAM)
  COPY(BYTES);
}
"""

# The second byte of the last character is a backslash in GBK.
CHINESE = "向量加法 乗"


@pytest.mark.parametrize(
    ("name", "encoding", "newline"),
    [
        ("a.mlu", "utf-8-sig", "\n"),
        ("a.mlu", "gbk", "\n"),
        ("第 1 课/向量 add.mlu", "gbk", "\r\n"),
    ],
)
def test_files_as_editors_save_them(shell, bang, name, encoding, newline):
    text = bang.source(FAULTY).replace("COMMENT", CHINESE).replace("\n", newline)
    shell.write(name, text.encode(encoding))
    errors = shell.fail("cncc", name, "-DBYTES=missing").stderr
    assert f"{name}:6:8: error: use of undeclared identifier 'missing'" in errors
    assert shell.succeed("cncc", name, "-DBYTES=32", "-o", "a").stderr == ""
    assert f"{name}:6:3: error: __memcpy" in shell.fail("./a").stderr


def quoted(errors, message):
    """The line that is shown under the message, and its text from the caret on."""
    line, marks = re.search(rf"{message}.*\n *\d+ \| (.*)\n *\| (.*)", errors).groups()
    return line, line[marks.index("^") :]


def test_the_original_text_is_quoted(bang):
    kernel = "__mlu_global__ void k(__nram__ int* p) { __nram__ int* q = first; }"
    launch = "k<<<second, type, queue>>>(third);"
    launches = f"\n{launch}\nk<<<dim,\ntype,\nfourth>>>(out);\nk<<<dim, type, queue>>>(1.5);"
    errors = bang.refuse(kernel + "\n__mlu_global__ void k(char*);", launches=launches)
    assert quoted(errors, "a.mlu:1:60: .*'first'") == (kernel, "first; }")
    assert quoted(errors, "a.mlu:16:5: .*'second'") == (launch, launch[4:])
    assert quoted(errors, "a.mlu:16:28: .*'third'") == (launch, "third);")
    assert quoted(errors, "a.mlu:19:1: .*'fourth'")[1] == "fourth>>>(out);"
    assert quoted(errors, "a.mlu:20:1: .*'k'")[1] == "k<<<dim, type, queue>>>(1.5);"
    assert "$" not in errors


def test_a_bad_configuration_is_quoted(bang):
    errors = bang.refuse("__mlu_global__ void k() {}", launches="k<<<dim, type>>>();")
    assert quoted(errors, r"a.mlu:14:\d+: error")[0] == "  k<<<dim, type>>>();"
    assert "'$'" not in errors


def test_lines_within_a_launch_in_run_time_messages(shell, bang):
    launches = "k\n<<<{0, 1, 1},\ntype, queue>>>(\nout);"
    bang.build("__mlu_global__ void k(int*) {}", launches=launches)
    assert re.search(r"a\.mlu:14:3: error: cannot launch", shell.fail("./a").stderr)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("__bang_invented(out);", r"'__bang_invented' .*not supported by twinpu"),
        ('asm volatile("invented.nram;");', r"'invented.nram' is not supported by twinpu"),
        ('asm goto("jump %l0;" :::: end); end:;', r"'jump .*' is not supported by twinpu"),
        ('_Pragma("bang invented(3)")', r"#pragma bang invented\(3\) is not supported by twinpu"),
    ],
)
def test_what_is_unknown_is_named(bang, body, message):
    errors = bang.refuse(f"__mlu_global__ void k(int* out) {{\n{body}\n}}")
    assert re.search(r"a\.mlu:2:\d+: ", errors)
    assert re.search(message, errors)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("cncc a.mlu --bang-mlu-arch=mtp_999", "mtp_999"),
        ("cncc a.mlu --bang-mlu-arch=dav-3510", "dav-3510"),
        ("cncc a.mlu --bang-mlu-arch", "--bang-mlu-arch needs a value"),
        ("cncc a.mlu --bang-invented", "--bang-invented"),
        ("cncc a.mlu -save-temps", "-save-temps is not supported by twinpu"),
        ("cncc -x bang - < a.mlu", "standard input is not supported by twinpu"),
        ("cncc a.mlu -fsanitize=undefined", "-fsanitize=undefined is not supported by twinpu"),
        ("cncc a.mlu -o", "-o needs a value"),
        ("cncc a.mlu -c -o nowhere/a.o", "nowhere/a.o"),
        ("cncc a.mlu -o nowhere/a", "nowhere/a"),
        ("cncc missing.mlu", "missing.mlu"),
        ("cncc", "no input files"),
        ("bisheng a.asc", "--npu-arch"),
        ("bisheng a.asc --npu-arch=dav-1", "dav-1"),
        ("bisheng a.asc --npu-arch=dav-2201 --invented", "--invented"),
    ],
)
def test_bad_commands(shell, command, message):
    for name in ("a.mlu", "a.asc"):
        shell.write(name, "int main() {}")
    assert message in shell.fail(command).stderr
