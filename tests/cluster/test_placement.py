import pytest

from glyphnas import InputError
from glyphnas.cluster.placement import Demand

PLAIN = {"CPU": 4, "memory": 2**40}
GPUS = {"CPU": 6, "GPU": 2, "memory": 2**40}


@pytest.mark.parametrize(
    ("demand", "nodes", "slots"),
    [
        (Demand(), [PLAIN, PLAIN | {"memory": 2**31}], {(1, 0): 6}),
        (Demand(gpu_share=0.4), [PLAIN, GPUS], {(1, 0.5): 4, (1, 0): 4}),
        (Demand(gpu_share=0.125), [GPUS], {(1, 0.125): 6}),  # each also needs a core
        (Demand(workers=2), [PLAIN, GPUS], {(1, 1): 2}),
        (Demand(device="cpu"), [PLAIN, GPUS], {(1, 0): 10}),
        (Demand(device="cuda", gpu_share=1), [PLAIN, GPUS], {(1, 1): 2}),
        (Demand(workers=12, crowd=True), [PLAIN], {(0.3333, 0): 12}),
        (Demand(9, "cuda", 0.5, autoscale=True), [PLAIN], {(1, 0.5): 9}),
    ],
)
def test_workers_fit_the_nodes(demand, nodes, slots):
    demand.check(nodes)
    assert demand.slots(nodes) == slots


@pytest.mark.parametrize("demand", [Demand(device="cuda"), Demand(workers=5)])
def test_what_the_cluster_cannot_meet_is_refused(demand):
    with pytest.raises(InputError, match="4 CPUs and 0 GPUs"):
        demand.check([PLAIN])
