import math
import time
from itertools import islice
from random import Random

import pytest

from glyphnas import GlyphnasError, InputError
from glyphnas.files import stamp
from glyphnas.nas.history import History
from glyphnas.nas.search import Limits, Search
from glyphnas.nas.strategies import make_strategy
from glyphnas.search_space.architecture import Frame
from glyphnas.search_space.documents import space_to_json
from glyphnas.search_space.graph import architecture_id
from glyphnas.search_space.space import Space

DEFAULT = Space()


class Table:
    """An executor whose rewards are made up from the wiring, and come back out of order."""

    def __init__(self, capacity=1, fails=lambda number: False):
        self.capacity, self.fails = capacity, fails
        self.running, self.trained, self.loads = [], [], []

    def submit(self, job):
        self.running.append(job)

    def next_result(self, timeout):
        self.loads.append(len(self.running))
        job = self.running.pop(Random(len(self.trained)).randrange(len(self.running)))
        self.trained.append(architecture_id(job.architecture))
        if self.fails(len(self.trained)):
            return job.result(1, cause=f"fault {len(self.trained)}")
        return job.result(1, sum(cell.inputs[0] for cell in job.architecture.cells) / 100)


def run(journal, executor, children, space=DEFAULT, results=None):
    search = Search(journal, make_strategy("reinforce", space, 0), time.monotonic())
    if not search.history.began:
        search.record("began", **stamp("journal", 1), settings={"space": space_to_json(space)})
    list(islice(search.run(executor, Limits(children), steps=1, seed=0), results))
    return search.history


def test_the_published_pyramid_is_the_first_child_and_counts(tmp_path):
    history = run(tmp_path / "j", Table(), 5)
    assert [child.published for child in history.finished] == [True, False, False, False, False]
    assert history.best.reward == max(child.reward for child in history.finished)


def test_a_search_cut_at_any_byte_ends_as_if_it_never_was(tmp_path):
    whole = [child.id for child in run(tmp_path / "whole", Table(), 22).finished]
    content = (tmp_path / "whole").read_bytes()
    for cut in [0, 10, *Random(0).sample(range(len(content)), 6)]:
        (tmp_path / "cut").write_bytes(content[:cut])
        kept = len(History.read(tmp_path / "cut").finished)
        history = run(tmp_path / "cut", executor := Table(), 22)
        assert [child.id for child in history.finished] == whole
        assert executor.trained == whole[kept:]


def test_children_that_were_running_are_run_again(tmp_path):
    run(tmp_path / "j", first := Table(capacity=4), 10, results=3)
    history = run(tmp_path / "j", second := Table(capacity=4), 10)
    assert {architecture_id(job.architecture) for job in first.running} < set(second.trained)
    assert len(set(first.trained + second.trained)) == len(history.children) == 10


def test_a_finished_search_goes_on_with_a_larger_budget(tmp_path):
    run(tmp_path / "j", Table(), 4)
    assert len(run(tmp_path / "j", executor := Table(), 7).finished) == 7
    assert len(executor.trained) == 3


def test_a_small_space_is_used_up_with_each_architecture_trained_once(tmp_path):
    space = Space(Frame((4, 8)), intermediate=0)
    history = run(tmp_path / "j", executor := Table(capacity=3), math.inf, space)
    assert sorted(executor.trained) == sorted(
        {architecture_id(space.build(d)) for d in space.walk()}
    )
    assert history.proposals > len(executor.trained)
    assert "every architecture" in history.stopped


def test_more_workers_than_the_controllers_batch_all_stay_busy(tmp_path):
    run(tmp_path / "j", executor := Table(capacity=20), 50)
    assert executor.loads == [20] * 30 + list(range(20, 0, -1))


def test_a_failed_child_is_recorded_with_its_cause_and_the_search_goes_on(tmp_path):
    run(tmp_path / "j", Table(fails=lambda number: number % 2 == 0), 20)
    results = [child.result for child in History.read(tmp_path / "j").finished]
    assert [r.cause for r in results if r.reward is None] == [f"fault {n}" for n in range(2, 21, 2)]


def test_it_stops_early_with_the_first_cause_if_every_child_fails(tmp_path):
    with pytest.raises(GlyphnasError, match=r"the first with fault 1$"):
        run(tmp_path / "j", executor := Table(fails=lambda number: True), 1000)
    assert len(executor.trained) < 10


@pytest.mark.parametrize("line", [b"garbage\n", b'{"event": "finished", "at": 1}\n'])
def test_a_damaged_journal_is_named_and_left_alone(tmp_path, line):
    run(tmp_path / "j", Table(), 2)
    lines = (tmp_path / "j").read_bytes().splitlines(keepends=True)
    (tmp_path / "j").write_bytes(damaged := b"".join([*lines[:2], line, *lines[2:]]))
    with pytest.raises(InputError, match="j, line 3: damaged"):
        run(tmp_path / "j", Table(), 3)
    assert (tmp_path / "j").read_bytes() == damaged
