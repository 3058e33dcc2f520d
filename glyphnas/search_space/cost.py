"""What a pyramid costs, worked out without building it."""

from dataclasses import dataclass

from glyphnas.search_space.architecture import Architecture

HEIGHT, WIDTH = 720, 1280


@dataclass(frozen=True)
class Cost:
    """`flops` counts a multiply-add as two, in the convolutions, on a 1280×720 picture."""

    parameters: int
    flops: int


def pyramid_cost(architecture: Architecture) -> Cost:
    """Of the merging cells alone: backbone, input convolutions and head are the same for all."""
    frame, parameters, flops = architecture.frame, 0, 0
    for cell in architecture.cells:
        weights = cell.convolution.weights(frame.width)
        parameters += weights + 2 * frame.width
        flops += 2 * weights * (HEIGHT * WIDTH // frame.strides[cell.level] ** 2)
    return Cost(frame.repeats * parameters, frame.repeats * flops)
