"""Kernels of Ascend C's Reg API beside PyTorch's."""

from functools import partial

import torch
from harness import COUNT, Workshop, compare, heading, median_seconds, time_twinpu

ROW = 1024


def time_torch(operation: str) -> float:
    """Into an existing tensor, as in elementwise.py."""
    x, z = (torch.rand(COUNT // ROW, ROW) * 4 - 2 for _ in range(2))
    if operation == "softmax":
        return median_seconds(partial(torch.softmax, x, 1, out=z), 21)
    return median_seconds(partial(torch.ops.aten.gelu.out, x, approximate="tanh", out=z), 21)


def report(workshop: Workshop) -> None:
    heading("Reg API, 16M floats", "PyTorch")
    program = workshop.build("registers.asc", f"-DROW={ROW}")
    for operation in ("softmax", "gelu"):
        ours = partial(time_twinpu, [program, operation])
        compare(operation, ours, partial(time_torch, operation))
