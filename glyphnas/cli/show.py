from glyphnas.experiments.settings.durations import format_duration
from glyphnas.experiments.show import ShownArchitecture
from glyphnas.experiments.standings import Standings
from glyphnas.search_space.architecture import Architecture
from glyphnas.search_space.cost import pyramid_cost
from glyphnas.search_space.graph import architecture_id, wire

ROWS = 10


def present(outcome: Standings | ShownArchitecture) -> str:
    if isinstance(outcome, Standings):
        return present_standings(outcome)
    return _present_architecture(outcome.architecture)


def present_standings(standings: Standings) -> str:
    history, failed = standings.history, standings.failed
    state = f"Stopped: {history.stopped}." if history.stopped else "Running or interrupted."
    lines = [
        f"{len(history.finished)} children ({len(failed)} failed) "
        f"in {format_duration(history.seconds)}. {state}",
        "",
        "rank  id            reward  GFLOPs  child",
    ]
    for rank, child in enumerate(standings.ranking, 1):
        if rank <= ROWS or child.published:
            flops = pyramid_cost(child.architecture).flops / 1e9
            row = f"{rank:4}  {child.id}  {child.reward:6.3f}  {flops:6.2f}  {child.number:5}"
            lines.append(row + "  published NAS-FPN" * child.published)
    lines += [f"failed: {child.id}: {child.result.cause}" for child in failed[:3] if child.result]
    return "\n".join([*lines, "", standings.verdict])


def _present_architecture(architecture: Architecture) -> str:
    frame, cost = architecture.frame, pyramid_cost(architecture)
    lines = [
        f"{architecture_id(architecture)}: width {frame.width}, repeats {frame.repeats}, "
        f"{cost.parameters:,} parameters, {cost.flops / 1e9:.2f} GFLOPs at 720p",
        f"Nodes 0 to {frame.levels - 1} are the inputs, at strides {list(frame.strides)}.",
        "",
        "node  inputs  stride  operation",
    ]
    cells = zip(architecture.cells, wire(architecture), strict=True)
    for number, (cell, node) in enumerate(cells, frame.levels):
        role = "output" * node.output
        role += "".join(f", adds node {i}" for i in node.sources if i not in cell.inputs)
        inputs = "{}, {}".format(*cell.inputs)
        row = f"{number:4}  {inputs:6}  {frame.strides[cell.level]:6}  {cell.operation:14}  {role}"
        lines.append(row.rstrip())
    return "\n".join(lines)
