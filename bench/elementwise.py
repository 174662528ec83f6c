"""Tiled elementwise kernels beside PyTorch's."""

from functools import partial

import torch
from harness import COUNT, Workshop, compare, heading, median_seconds, time_twinpu


def time_torch(operation: str, dtype: torch.dtype) -> float:
    """Into an existing tensor: a new one would add page faults to PyTorch's time."""
    x, y, z = (torch.rand(COUNT).to(dtype) for _ in range(3))
    operands = (x,) if operation == "exp" else (x, y)
    return median_seconds(partial(getattr(torch, operation), *operands, out=z), 21)


def report(workshop: Workshop) -> None:
    heading("16M elements", "PyTorch")
    for dialect, source in (("BANG C", "elementwise.mlu"), ("Ascend C", "elementwise.asc")):
        program = workshop.build(source)
        for operation in ("add", "mul", "exp"):
            for name, dtype in (("float", torch.float32), ("half", torch.float16)):
                ours = partial(time_twinpu, [program, operation, name])
                theirs = partial(time_torch, operation, dtype)
                compare(f"{dialect} {operation} {name}", ours, theirs)

    heading("SIMT add float", "PyTorch")
    for name, flags in (("A thread for each element", ()), ("Threads that stride", ("-DSTRIDE",))):
        program = workshop.build("simt.asc", "--enable-simt", *flags)
        ours = partial(time_twinpu, [program, "add", "float"])
        compare(name, ours, partial(time_torch, "add", torch.float32))

    heading("Smaller tiles", "PyTorch")
    for size in (16, 8):
        program = workshop.build("elementwise.asc", f"-DTILE_BYTES={size * 1024}")
        ours = partial(time_twinpu, [program, "add", "float"])
        compare(f"Ascend C add float, {size} KB", ours, partial(time_torch, "add", torch.float32))
