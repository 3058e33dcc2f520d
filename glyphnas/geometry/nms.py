"""Overlap and non-maximum suppression for convex quadrilaterals, compiled by numba.

Quads are (4, 2) float64, clockwise on the screen. Scoring uses `overlap`, which takes any polygon.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

Floats = NDArray[np.float64]


@njit(cache=True)
def _area(points: Floats, count: int) -> float:
    total = 0.0
    for i in range(1, count - 1):  # about the first corner, so far-off boxes lose no precision
        ax, ay = points[i, 0] - points[0, 0], points[i, 1] - points[0, 1]
        total += ax * (points[i + 1, 1] - points[0, 1]) - ay * (points[i + 1, 0] - points[0, 0])
    return abs(total) / 2


@njit(cache=True)
def _span(quad: Floats, axis: int) -> tuple[float, float]:
    a, b, c, d = quad[0, axis], quad[1, axis], quad[2, axis], quad[3, axis]
    return min(a, b, c, d), max(a, b, c, d)


@njit(cache=True)
def _overlap(first: Floats, second: Floats, penalised: bool, scratch: Floats) -> float:
    """IoU by Sutherland-Hodgman clipping; if `penalised`, R-YOLO's RDIoU = IoU − ρ²/c²."""
    apart, distance, diagonal = False, 0.0, 1e-12
    for axis in range(2):
        (low, high), (other_low, other_high) = _span(first, axis), _span(second, axis)
        apart |= high <= other_low or other_high <= low
        distance += ((low + high - other_low - other_high) / 2) ** 2
        diagonal += (max(high, other_high) - min(low, other_low)) ** 2
    penalty = distance / diagonal if penalised else 0.0
    if apart:
        return -penalty
    points, kept, count = scratch[0], scratch[1], 4
    for i in range(4):
        points[i, 0], points[i, 1] = first[i, 0], first[i, 1]
    for edge in range(4):
        x, y = second[edge, 0], second[edge, 1]
        dx, dy = second[(edge + 1) % 4, 0] - x, second[(edge + 1) % 4, 1] - y
        size = 0
        for i in range(count):
            j = i + 1 if i + 1 < count else 0
            here = dx * (points[i, 1] - y) - dy * (points[i, 0] - x)
            there = dx * (points[j, 1] - y) - dy * (points[j, 0] - x)
            if here >= 0:
                kept[size, 0], kept[size, 1] = points[i, 0], points[i, 1]
                size += 1
            if (here >= 0) != (there >= 0):
                share = here / (here - there)
                kept[size, 0] = points[i, 0] + share * (points[j, 0] - points[i, 0])
                kept[size, 1] = points[i, 1] + share * (points[j, 1] - points[i, 1])
                size += 1
        points, kept, count = kept, points, size
    areas = _area(first, 4), _area(second, 4)
    shared = min(_area(points, count), areas[0], areas[1])
    return shared / max(areas[0] + areas[1] - shared, 1e-12) - penalty


@njit(cache=True)
def _scratch() -> Floats:
    return np.empty((2, 64, 2))  # each of the four cuts at most doubles the corners


@njit(cache=True)
def paired_overlaps(first: Floats, second: Floats, penalised: bool) -> Floats:
    """The IoU, or RDIoU, of each of the (N, 4, 2) quads with its partner."""
    scratch, overlaps = _scratch(), np.empty(len(first))
    for i in range(len(first)):
        overlaps[i] = _overlap(first[i], second[i], penalised, scratch)
    return overlaps


@njit(cache=True)
def suppress(
    quads: Floats, scores: Floats, threshold: float, penalised: bool, limit: int
) -> NDArray[np.int64]:
    """The indices, best first, of up to `limit` quads that overlap no better one by `threshold`."""
    scratch, kept, count = _scratch(), np.empty(min(limit, len(quads)), np.int64), 0
    extents = np.empty((len(kept) + 1, 5))  # of those kept: left, right, top, bottom, area
    for candidate in np.argsort(-scores, kind="mergesort"):
        quad = quads[candidate]
        (left, right), (top, bottom), area = _span(quad, 0), _span(quad, 1), _area(quad, 4)
        for i in range(count):
            width = min(right, extents[i, 1]) - max(left, extents[i, 0])
            if width <= 0:
                continue
            most = width * (min(bottom, extents[i, 3]) - max(top, extents[i, 2]))  # shared, at most
            possible = most * (1 + threshold) > threshold * (area + extents[i, 4])
            if possible and _overlap(quad, quads[kept[i]], penalised, scratch) > threshold:
                break
        else:
            kept[count], extents[count] = candidate, (left, right, top, bottom, area)
            count += 1
            if count == limit:
                break
    return kept[:count]


@njit(cache=True)
def merge_neighbours(quads: Floats, weights: Floats, threshold: float) -> tuple[Floats, Floats]:
    """The first half of EAST's locality-aware NMS, for quads in row order.

    Each is averaged into the one before while they overlap. Returns those, and their weights.
    """
    scratch, merged, totals, last = _scratch(), np.empty_like(quads), np.empty_like(weights), -1
    for i in range(len(quads)):
        if last < 0 or _overlap(quads[i], merged[last], False, scratch) <= threshold:
            last += 1
            merged[last], totals[last] = quads[i], weights[i]
            continue
        nearest, shift = np.inf, 0
        for trial in range(4):  # the two may start at different corners
            gap = abs(quads[i, trial, 0] - merged[last, 0, 0])
            gap += abs(quads[i, trial, 1] - merged[last, 0, 1])
            if gap < nearest:
                nearest, shift = gap, trial
        totals[last] += weights[i]
        for corner in range(4):
            for axis in range(2):
                step = quads[i, (corner + shift) % 4, axis] - merged[last, corner, axis]
                merged[last, corner, axis] += step * weights[i] / totals[last]
    return merged[: last + 1], totals[: last + 1]


@njit(cache=True)
def gather(kept: Floats, quads: Floats, weights: Floats) -> Floats:
    """For each kept quad, the weights of all that agree with it, by an IoU over one half."""
    scratch, totals = _scratch(), np.zeros(len(kept))
    for i in range(len(kept)):
        for j in range(len(quads)):
            totals[i] += weights[j] * (_overlap(quads[j], kept[i], False, scratch) > 0.5)
    return totals
