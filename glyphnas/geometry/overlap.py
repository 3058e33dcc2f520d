"""Exact overlap of polygons, on shapely."""

from collections.abc import Sequence

import numpy as np
import shapely
from numpy.typing import ArrayLike, NDArray

from glyphnas.geometry.quads import clockwise


class Shapes:
    """Polygons made ready to be intersected, with their (N,) areas and (N, 4) upright bounds."""

    def __init__(self, polygons: Sequence[NDArray[np.floating]]) -> None:
        self.geometries = np.empty(0, dtype=object)
        if polygons:
            owners = np.repeat(np.arange(len(polygons)), [len(polygon) for polygon in polygons])
            rings = shapely.linearrings(np.concatenate(polygons, dtype=np.float64), indices=owners)
            self.geometries = shapely.polygons(rings)
        for index in np.flatnonzero(~shapely.is_valid(self.geometries)).tolist():
            mended = shapely.make_valid(shapely.Polygon(clockwise(polygons[index].tolist())))
            self.geometries[index] = mended.buffer(0)  # drops parts that are only lines
        self.areas: NDArray[np.float64] = shapely.area(self.geometries)
        self.bounds: NDArray[np.float64] = shapely.bounds(self.geometries)

    def near(self, other: Shapes) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Indices, here and in `other`, of the pairs whose upright bounds meet."""
        mine, theirs = shapely.STRtree(other.geometries).query(self.geometries)
        return mine, theirs

    def most_shared(
        self, other: Shapes, mine: NDArray[np.intp], theirs: NDArray[np.intp]
    ) -> NDArray[np.float64]:
        """A cheap upper bound on `shared`."""
        a, b = self.bounds[mine], other.bounds[theirs]
        sides = (np.minimum(a[:, 2:], b[:, 2:]) - np.maximum(a[:, :2], b[:, :2])).clip(min=0)
        return np.minimum(sides.prod(axis=1), np.minimum(self.areas[mine], other.areas[theirs]))

    def shared(
        self, other: Shapes, mine: NDArray[np.intp], theirs: NDArray[np.intp]
    ) -> NDArray[np.float64]:
        """The area of the intersection of each pair."""
        return shapely.area(shapely.intersection(self.geometries[mine], other.geometries[theirs]))


def iou(first: ArrayLike, second: ArrayLike) -> float:
    """Intersection over union of two (K, 2) polygons; 0 where neither has an area."""
    shapes = Shapes([np.asarray(first, dtype=np.float64), np.asarray(second, dtype=np.float64)])
    shared = shapely.intersection(*shapes.geometries).area
    return float(shared / (shapes.areas.sum() - shared)) if shared else 0.0


def rdiou(first: ArrayLike, second: ArrayLike) -> float:
    """R-YOLO's rotated distance IoU: IoU − ρ²/c².

    ρ is the distance of the centres, and c the diagonal of the upright box around both. The
    authors' code raises the penalty to the power 0.6; this follows the paper.
    """
    a, b = np.asarray(first, dtype=np.float64), np.asarray(second, dtype=np.float64)
    distance = np.square(a.mean(axis=0) - b.mean(axis=0)).sum()
    diagonal = np.square(np.ptp(np.concatenate([a, b]), axis=0)).sum()
    return iou(a, b) - (float(distance / diagonal) if diagonal else 0.0)
