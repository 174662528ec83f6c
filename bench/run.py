"""Times twinpu beside PyTorch, a plain copy, itself without checks, and a plain C++ compiler."""

import argparse
import os
import tempfile
from pathlib import Path

import checks
import compiling
import elementwise
import per_family
import products
import registers
import torch
from harness import Workshop

REPORTS = {
    "elementwise": elementwise.report,
    "registers": registers.report,
    "products": products.report,
    "families": per_family.report,
    "checks": checks.report,
    "compiling": compiling.report,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("--only", nargs="+", choices=REPORTS, default=list(REPORTS))
    arguments = parser.parse_args()

    threads = len(os.sched_getaffinity(0))
    torch.set_num_threads(threads)
    os.environ["TWINPU_THREADS"] = str(threads)
    os.environ["TWINPU_LOG_LEVEL"] = "error"  # no notices of approximate builtins
    print(
        f"{threads} threads, {torch.backends.cpu.get_cpu_capability()}, PyTorch {torch.__version__}"
    )
    with tempfile.TemporaryDirectory() as folder:
        workshop = Workshop(arguments.build.resolve() / "bin", Path(folder))
        for name in arguments.only:
            REPORTS[name](workshop)


if __name__ == "__main__":
    main()
