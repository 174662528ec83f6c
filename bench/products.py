"""The tiled products of products.mlu and products.asc beside PyTorch's, always in float."""

from functools import partial

import torch
from harness import Workshop, compare, heading, median_seconds, time_twinpu


def time_matmul() -> float:
    a, b, c = (torch.rand(1024, 1024) for _ in range(3))
    return median_seconds(partial(torch.mm, a, b.T, out=c), 21)


def time_conv() -> float:
    """With channels last, as the kernel has them. That is also PyTorch's faster layout."""
    images, weights = (
        torch.rand(shape).to(memory_format=torch.channels_last)
        for shape in ((8, 64, 58, 58), (128, 64, 3, 3))
    )
    return median_seconds(partial(torch.conv2d, images, weights), 21)


def report(workshop: Workshop) -> None:
    program = workshop.build("products.mlu")
    heading("Products", "PyTorch")
    for name in ("half", "float", "int8", "int16"):
        ours = partial(time_twinpu, [program, "matmul", name])
        compare(f"matmul 1024^3 {name}", ours, time_matmul)
    compare("conv 3x3 half", partial(time_twinpu, [program, "conv", "half"]), time_conv)
    program = workshop.build("products.asc")
    compare("Mmad 1024^3 half", partial(time_twinpu, [program]), time_matmul)
