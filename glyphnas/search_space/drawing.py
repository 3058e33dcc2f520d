"""A pyramid as a picture: a row for each level, and a column for each cell."""

from glyphnas.search_space.architecture import Architecture, Convolution
from glyphnas.search_space.graph import node_levels, wire

STEP_X, STEP_Y, RADIUS, LEFT, TOP = 66, 54, 15, 92, 44
INPUT, INTERMEDIATE, OUTPUT = "#dfe5ec", "#fde9b8", "#bfe5c8"


def draw_svg(architecture: Architecture) -> str:
    strides, graph = architecture.frame.strides, wire(architecture)
    inputs = len(strides)
    places = [
        (LEFT + STEP_X * max(0, node - inputs + 1), TOP + STEP_Y * (inputs - 1 - level))
        for node, level in enumerate(node_levels(graph))
    ]
    width, height = max(places[-1][0] + 30, 470), TOP + STEP_Y * inputs + 16
    parts = []
    for (_, y), stride in zip(places, strides, strict=False):
        parts.append(f'<path d="M{LEFT} {y}H{width - 8}" stroke="#eef1f4"/>')
        parts.append(_text(LEFT - 24, y, f"stride {stride}", "end"))
    for place, node, cell in zip(places[inputs:], graph, architecture.cells, strict=True):
        parts += [_edge(places[i], place, picked_up=i not in cell.inputs) for i in node.sources]
    parts += [_node(place, str(level), INPUT) for level, place in enumerate(places[:inputs])]
    for place, node in zip(places[inputs:], graph, strict=True):
        colour = OUTPUT if node.output else INTERMEDIATE
        parts.append(_node(place, "GP" if node.gated else "+", colour))
        if node.convolution is not Convolution.SQUARE:
            parts.append(_text(place[0], place[1] + RADIUS + 9, node.convolution, "middle"))
    legend = "grey: input · green: output · GP: global pooling · dashed: unused node added"
    parts.append(_text(8, height - 14, legend, "start"))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="12">'
        f'<rect width="100%" height="100%" fill="white"/>{"".join(parts)}</svg>'
    )


def _edge(start: tuple[int, int], end: tuple[int, int], picked_up: bool) -> str:
    (x1, y1), (x2, y2) = start, end
    # Along a row, it arches over the nodes in between.
    lift = 34 if y1 == y2 and x2 - x1 > STEP_X else 0
    middle, dashes = (x1 + x2) // 2, ' stroke-dasharray="4 4"' * picked_up
    curve = f"M{x1} {y1}C{middle} {y1 - lift} {middle} {y2 - lift} {x2} {y2}"
    return f'<path d="{curve}" fill="none" stroke="#55657a" stroke-width="1.5"{dashes}/>'


def _node(place: tuple[int, int], label: str, colour: str) -> str:
    x, y = place
    circle = f'<circle cx="{x}" cy="{y}" r="{RADIUS}" fill="{colour}" stroke="#55657a"/>'
    return circle + _text(x, y, label, "middle")


def _text(x: int, y: int, text: str, anchor: str) -> str:
    return f'<text x="{x}" y="{y + 4}" text-anchor="{anchor}" fill="#1c2430">{text}</text>'
