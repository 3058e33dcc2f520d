"""What a searched pyramid and a plain FPN share: five levels in, the same five out, repeated."""

from collections.abc import Iterable, Iterator, Sequence

from torch import Tensor, nn

from glyphnas.detectors.layers import ConvNorm, extended
from glyphnas.search_space.architecture import Frame


class Stack(nn.Module):
    """Backbone features to one (B, width, H/s, W/s) map for each level, after each repeat.

    It yields, so that a detector which stops early pays only for the repeats that it uses.
    """

    def __init__(self, frame: Frame, channels: Sequence[int], repeats: Iterable[nn.Module]) -> None:
        super().__init__()
        self.levels, self.width = frame.levels, frame.width
        self.laterals = nn.ModuleList(ConvNorm(count, frame.width, 1) for count in channels)
        self.repeats = nn.ModuleList(repeats)

    def forward(self, features: Sequence[Tensor]) -> Iterator[list[Tensor]]:
        maps = [lateral(x) for lateral, x in zip(self.laterals, features, strict=True)]
        maps = extended(maps, self.levels)
        for repeat in self.repeats:
            maps = repeat(maps)
            yield maps
