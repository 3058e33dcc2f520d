from glyphnas.cli.tables import columns
from glyphnas.experiments.settings.durations import format_duration
from glyphnas.experiments.show import ShownArchitecture
from glyphnas.experiments.standings import Standings, role
from glyphnas.search_space.architecture import Architecture
from glyphnas.search_space.cost import pyramid_cost
from glyphnas.search_space.graph import architecture_id, wire

ROWS = 10


def present(outcome: Standings | ShownArchitecture) -> str:
    if isinstance(outcome, Standings):
        return present_standings(outcome)
    return _present_architecture(outcome.architecture)


def present_standings(standings: Standings) -> str:
    history, failures = standings.history, standings.failures
    state = f"Stopped: {history.stopped}." if history.stopped else "Running or interrupted."
    parts = [
        f"{len(history.screened)} children in {format_duration(history.seconds)}, "
        f"{len(failures)} failed trainings. {state}"
    ]
    rows: list[tuple[object, ...]] = [("rank", "id", "F", "steps", "ms", "GFLOPs", "child", "")]
    for rank, (child, _) in enumerate(standings.ranking, 1):
        if rank <= ROWS or child.published:
            result, cost = child.longest, (f"{child.latency:.1f}", f"{child.flops / 1e9:.2f}")
            reward = f"{result.reward:.3f}"
            rows.append((rank, child.id, reward, result.steps, *cost, child.number, role(child)))
    parts.append(columns(rows))
    if (final := history.final) and standings.finalists:
        rows = [("finalist", f"F at {final.steps} steps", "measured ms", "")]
        rows += [(c.id, f"{f:.3f}", final.latencies[c.id], role(c)) for c, f in standings.finalists]
        parts.append(columns(rows))
    parts.append("\n".join(f"failed: {result.id}: {result.cause}" for result in failures[:3]))
    return "\n\n".join(filter(None, [*parts, standings.caveat, standings.verdict]))


def _present_architecture(architecture: Architecture) -> str:
    frame, cost = architecture.frame, pyramid_cost(architecture)
    lines = [
        f"{architecture_id(architecture)}: width {frame.width}, repeats {frame.repeats}, "
        f"{cost.parameters:,} parameters, {cost.flops / 1e9:.2f} GFLOPs at 720p",
        f"Nodes 0 to {frame.levels - 1} are the inputs, at strides {list(frame.strides)}.",
        "",
    ]
    rows: list[tuple[object, ...]] = [("node", "inputs", "stride", "operation", "convolution", "")]
    cells = zip(architecture.cells, wire(architecture), strict=True)
    for number, (cell, node) in enumerate(cells, frame.levels):
        note = "output" * node.output
        note += "".join(f", adds node {i}" for i in node.sources if i not in cell.inputs)
        inputs, stride = "{}, {}".format(*cell.inputs), frame.strides[cell.level]
        rows.append((number, inputs, stride, cell.operation, cell.convolution, note))
    return "\n".join([*lines, columns(rows)])
