"""A NAS-FPN pyramid as plain data."""

from dataclasses import dataclass
from enum import StrEnum
from itertools import pairwise

MAX_STRIDE = 256
MAX_WIDTH = 1024
MAX_REPEATS = 16
MAX_INTERMEDIATE = 8


class Operation(StrEnum):
    SUM = "sum"
    GLOBAL_POOLING = "global pooling"


class Convolution(StrEnum):
    """NAS-FPN has only the first. Words are wide, so the next three reach further along a row."""

    SQUARE = "3x3"
    WIDE = "3x5"
    WIDER = "3x7"
    DILATED = "dilated"  # 3×3, at every other column
    SEPARABLE = "separable"  # 3×3 on each channel, then 1×1

    @property
    def reach(self) -> tuple[int, int]:
        """The rows and columns that it spans."""
        return 3, {"3x5": 5, "dilated": 5, "3x7": 7}.get(self, 3)

    def weights(self, width: int) -> int:
        rows, columns = self.reach
        if self is Convolution.SEPARABLE:
            return (rows * columns + width) * width
        return rows * (rows if self is Convolution.DILATED else columns) * width**2


@dataclass(frozen=True)
class MergingCell:
    """Merges two different earlier nodes into a new one at `level` (0 is the finest)."""

    inputs: tuple[int, int]
    level: int
    operation: Operation
    convolution: Convolution = Convolution.SQUARE


@dataclass(frozen=True)
class Frame:
    """What a search holds fixed: the levels' strides, the channels, and how often cells stack.

    NEAST lists strides 8 to 128, but EAST predicts at stride 4 and scene words are small.
    """

    strides: tuple[int, ...] = (4, 8, 16, 32, 64)
    width: int = 32
    repeats: int = 1

    def __post_init__(self) -> None:
        if (
            len(self.strides) < 2
            or self.strides[0] not in (2, 4, 8, 16)
            or self.strides[-1] > MAX_STRIDE
            or any(coarse != 2 * fine for fine, coarse in pairwise(self.strides))
        ):
            raise ValueError(
                f"strides must start at 2, 4, 8 or 16 and double at least once, up to "
                f"{MAX_STRIDE}; found {list(self.strides)}"
            )
        check_range("width", self.width, 1, MAX_WIDTH)
        check_range("repeats", self.repeats, 1, MAX_REPEATS)

    @property
    def levels(self) -> int:
        return len(self.strides)


@dataclass(frozen=True)
class Architecture:
    """Nodes 0 to levels − 1 are the inputs, finest first; each cell appends one node.

    The last `levels` cells are the outputs, one for each level, in any order.
    """

    frame: Frame
    cells: tuple[MergingCell, ...]

    def __post_init__(self) -> None:
        levels = self.frame.levels
        check_range("the number of cells", len(self.cells), levels, levels + MAX_INTERMEDIATE)
        for node, cell in enumerate(self.cells, levels):
            if len(set(cell.inputs)) != 2 or not all(0 <= i < node for i in cell.inputs):
                raise ValueError(
                    f"node {node} needs two different inputs from 0 to {node - 1}, "
                    f"found {list(cell.inputs)}"
                )
            check_range(f"the level of node {node}", cell.level, 0, levels - 1)
        found = [cell.level for cell in self.cells[-levels:]]
        if len(set(found)) != levels:
            raise ValueError(
                f"the last {levels} cells are the outputs and need one level each, found {found}"
            )

    @property
    def intermediate(self) -> int:
        return len(self.cells) - self.frame.levels


def check_range(name: str, value: int, low: int, high: int) -> None:
    if not low <= value <= high:
        raise ValueError(f"{name} must be from {low} to {high}, found {value}")
