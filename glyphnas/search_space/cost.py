"""What a pyramid costs, worked out without building it."""

from dataclasses import dataclass

from glyphnas.search_space.architecture import Architecture

PICTURE = 1280 * 720


@dataclass(frozen=True)
class Cost:
    """Of the merging cells alone: backbone, input convolutions and head are the same for all.

    `flops` counts a multiply-add as two, in the convolutions, on a 1280×720 picture.
    """

    parameters: int
    flops: int


def pyramid_cost(architecture: Architecture) -> Cost:
    frame = architecture.frame
    weights = 9 * frame.width**2
    positions = sum(PICTURE // frame.strides[cell.level] ** 2 for cell in architecture.cells)
    return Cost(
        parameters=frame.repeats * len(architecture.cells) * (weights + 2 * frame.width),
        flops=frame.repeats * 2 * weights * positions,
    )
