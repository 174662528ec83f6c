"""Times twinpu beside PyTorch's CPU kernels, itself without checks, and a plain C++ compiler."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import torch

ROOT = Path(__file__).resolve().parent.parent
COUNT = 1 << 24
ROUNDS = 5
SCALAR_KERNELS = {
    "scalar.mlu": "axpy relu interleaved tiles reduce matmul transpose convolve gather histogram "
    "scatter embedding",
    "scalar.asc": "axpy tiles matmul gather registers",
}

Command = Sequence[str | Path]


def run(command: Command) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def median_seconds(action: Callable[[], object], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def heading(title: str, rival: str) -> None:
    print(f"\n{title:<28}{'twinpu ms':>10}{rival + ' ms':>12}{'ratio':>9}")


def compare(name: str, ours: Callable[[], float], theirs: Callable[[], float]) -> None:
    """Takes turns, so that a busy moment of the machine falls on both sides."""
    pairs = [(ours(), theirs()) for _ in range(ROUNDS)]
    mine, other = (statistics.median(side) for side in zip(*pairs, strict=True))
    print(f"{name:<28}{mine * 1e3:>10.2f}{other * 1e3:>12.2f}{mine / other:>8.2f}x", flush=True)


def time_twinpu(command: Command) -> float:
    time.sleep(0.1)  # PyTorch's threads spin for a while after their work
    return float(run(command))


def time_torch(operation: str, dtype: torch.dtype) -> float:
    """Into an existing tensor: a new one would add page faults to PyTorch's time."""
    x, y, z = (torch.rand(COUNT).to(dtype) for _ in range(3))
    operands = (x,) if operation == "exp" else (x, y)
    return median_seconds(partial(getattr(torch, operation), *operands, out=z), 21)


def plain_program(lines: int) -> str:
    """Small functions and a main that prints what they give, with <iostream> its only header."""
    count = lines // 6
    functions = "".join(
        f"int step{i}(int n) {{\n  int sum = 0;\n"
        f"  while (n > {i}) sum += n-- % {i + 2};\n  return sum;\n}}\n"
        for i in range(count)
    )
    calls = "".join(f"  std::cout << step{i}(argc);\n" for i in range(count))
    return f"#include <iostream>\n{functions}int main(int argc, char**) {{\n{calls}}}\n"


def time_with_checks(command: Command, setting: str) -> float:
    return float(run(["env", f"TWINPU_CHECK={setting}", *command]))


def peak_megabytes(command: Command, setting: str) -> float:
    """A small parent does the asking: a child's peak starts from that of its parent."""
    probe = (
        "import resource, subprocess, sys;"
        "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    return (
        int(run([sys.executable, "-c", probe, "env", f"TWINPU_CHECK={setting}", *command])) / 1024
    )


def cost_of_checks(compilers: dict[str, Command], program: Path) -> None:
    def build(source: str, *flags: str) -> None:
        run(
            [*compilers[Path(source).suffix], "-O3", *flags, ROOT / "bench" / source, "-o", program]
        )

    def compare_checks(name: str, *arguments: str) -> None:
        timer = partial(time_with_checks, [program, *arguments])
        compare(name, partial(timer, "on"), partial(timer, "off"))

    tiled = {
        "elementwise.mlu": ("add", "exp"),
        "pipeline.mlu": ("add",),
        "elementwise.asc": ("add", "exp"),
    }
    heading("Checks, tiled kernels", "off")
    for source, operations in tiled.items():
        build(source)
        for operation in operations:
            compare_checks(f"{source} {operation}", operation, "float")

    heading("Checks, 128-byte tiles", "off")
    for source in tiled:
        build(source, "-DTILE_BYTES=128", f"-DCOUNT={COUNT // 8}")
        compare_checks(f"{source} add", "add", "float")

    heading("Checks, scalar loops", "off")
    for source, kernels in SCALAR_KERNELS.items():
        build(source)
        for kernel in kernels.split():
            compare_checks(f"{source} {kernel}", kernel)

    print(f"\n{'Memory of the checks':<44}{'MB':>6}{'limit':>8}")
    for scale, tasks, tile in (
        (1, 32, 65536),
        (10, 32, 65536),
        (1, 100_000, 128),
        (10, 100_000, 4096),
    ):
        build(
            "elementwise.mlu",
            f"-DCOUNT={scale * COUNT}",
            f"-DTASKS={tasks}",
            f"-DTILE_BYTES={tile}",
        )
        report_memory(
            f"{scale}x, {tasks} tasks, {tile}-byte tiles",
            [program, "add", "float"],
            3 * 4 * scale * COUNT,
        )
    build("scalar.mlu")
    for kernel in ("gather", "interleaved"):
        report_memory(f"scalar.mlu {kernel}", [program, kernel], 4 * COUNT)


def report_memory(name: str, command: Command, device_bytes: int) -> None:
    extra = peak_megabytes(command, "on") - peak_megabytes(command, "off")
    print(f"{name:<44}{extra:>6.0f}{device_bytes / 2 / 2**20 + 256:>8.0f}", flush=True)


def main() -> None:
    tools = Path(sys.argv[1]).resolve() / "bin"
    dialects: dict[str, tuple[Command, str, str]] = {
        "BANG C": (
            [tools / "cncc", "--bang-mlu-arch=mtp_592"],
            "elementwise.mlu",
            "Experiments/01_vecadd/vecadd.mlu",
        ),
        "Ascend C": (
            [tools / "bisheng", "--npu-arch=dav-3510"],
            "elementwise.asc",
            "examples/reg_move/move_reg_scenario_2.asc",
        ),
    }
    threads = len(os.sched_getaffinity(0))
    torch.set_num_threads(threads)
    os.environ["TWINPU_THREADS"] = str(threads)
    print(
        f"{threads} threads, {torch.backends.cpu.get_cpu_capability()}, PyTorch {torch.__version__}"
    )

    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder) / "program"
        heading("16M elements", "PyTorch")
        for dialect, (compiler, benchmark, _) in dialects.items():
            run([*compiler, "-O3", ROOT / "bench" / benchmark, "-o", program])
            for operation in ("add", "mul", "exp"):
                for name, dtype in (("float", torch.float32), ("half", torch.float16)):
                    ours = partial(time_twinpu, [program, operation, name])
                    compare(
                        f"{dialect} {operation} {name}", ours, partial(time_torch, operation, dtype)
                    )

        heading("Smaller tiles", "PyTorch")
        compiler, benchmark, _ = dialects["Ascend C"]
        for size in (16, 8):
            run(
                [
                    *compiler,
                    "-O3",
                    f"-DTILE_BYTES={size * 1024}",
                    ROOT / "bench" / benchmark,
                    "-o",
                    program,
                ]
            )
            ours = partial(time_twinpu, [program, "add", "float"])
            compare(
                f"Ascend C add float, {size} KB", ours, partial(time_torch, "add", torch.float32)
            )

        cost_of_checks(
            {Path(source).suffix: compiler for compiler, source, _ in dialects.values()}, program
        )

        plain = Path(folder) / "plain.cpp"
        plain.write_text(plain_program(150))
        baseline = partial(run, ["clang++-19", "-O3", plain, "-o", program])
        heading("Compile and link 150 lines", "clang++")
        for dialect, (compiler, _, sample) in dialects.items():
            build = partial(run, [*compiler, "-O3", ROOT / sample, "-o", program])
            compare(
                dialect, partial(median_seconds, build, 3), partial(median_seconds, baseline, 3)
            )


if __name__ == "__main__":
    main()
