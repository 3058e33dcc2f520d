import math
import time
from dataclasses import asdict
from itertools import islice
from random import Random

import pytest

from glyphnas import GlyphnasError, InputError
from glyphnas.experiments.standings import Standings
from glyphnas.files import stamp
from glyphnas.nas.history import History
from glyphnas.nas.plan import Plan
from glyphnas.nas.search import Search
from glyphnas.nas.strategies import STRATEGIES
from glyphnas.search_space.architecture import Convolution, Frame
from glyphnas.search_space.cost import pyramid_cost
from glyphnas.search_space.documents import load_architecture, load_space, space_to_json
from glyphnas.search_space.graph import architecture_id
from glyphnas.search_space.latency import Timings
from glyphnas.search_space.space import Space

TEXT = load_space("text")
PUBLISHED = load_architecture("nas-fpn")
BY_LEVEL = [8, 2, 0.5, 0.1, 0.05]
TIMINGS = Timings(100, 5, dict.fromkeys(Convolution, BY_LEVEL), [0] * 5)


def wide_cells(job):
    return 0.5 + 0.03 * sum(cell.convolution == "3x7" for cell in job.architecture.cells)


class Table:
    """An executor whose rewards are made up, and come back out of order, on a clock of its own."""

    def __init__(self, workers=1, reward=wide_cells, fails=lambda number: False):
        self.workers = self.capacity = workers
        self.reward, self.fails = reward, fails
        self.running, self.trained, self.loads, self.now = [], [], [], 0

    def submit(self, job):
        self.running.append(job)

    def next_result(self, timeout):
        self.loads.append(len(self.running))
        job = self.running.pop(Random(len(self.trained)).randrange(len(self.running)))
        self.trained.append(job.key)
        seconds = job.steps / (50 if job.steps > 100 else 70)  # a screen trains fewer layers
        self.now += seconds / self.workers
        if self.fails(len(self.trained)):
            return job.result(seconds, cause=f"fault {len(self.trained)}")
        reward, random = self.reward(job), Random(str(job.key))
        counts = [(sum(random.random() < reward for _ in range(9)), 9, 9) for _ in range(200)]
        return job.result(seconds, reward, counts=counts * job.final)


def run(journal, executor, children=math.inf, results=None, **given):
    space, name = given.get("space", TEXT), given.get("strategy", "reinforce")
    known = list(filter(None, [space.decisions(PUBLISHED)])) * given.get("warm", True)
    search = Search(journal, STRATEGIES[name](space, 0, known), time.monotonic())
    if not search.history.began:
        settings = {"space": space_to_json(space), "rungs": given.get("rungs", [100, 400])}
        settings |= {"seed": 0, "strategy": name, "max_latency": given.get("max_latency")}
        search.record("began", **stamp("journal", 1), settings=settings)
    if not search.history.prepared:
        search.record("prepared", timings=asdict(TIMINGS), cache=[1, 1, 1])
    plan = Plan(children, given.get("seconds", math.inf))
    measure = given.get("measure", lambda pyramids: list(map(TIMINGS.latency, pyramids)))
    if not search.is_done(plan):
        list(islice(search.run(executor, plan, measure), results))
    return search.history


def keys(history):
    """In their order, but for the final's, which all run at once."""
    return [result.key for result in history.results if not result.final] + sorted(history.judged)


def verdict(history):
    return Standings(history, None).verdict


def test_the_published_pyramid_is_the_first_child_and_counts(tmp_path):
    history = run(tmp_path / "j", Table(), 5)
    assert [child.published for child in history.screened] == [True, False, False, False, False]


@pytest.mark.parametrize("strategy", ["reinforce", "evolution"])
def test_a_search_cut_at_any_byte_ends_as_if_it_never_was(tmp_path, strategy):
    whole = keys(run(tmp_path / "whole", Table(), 16, strategy=strategy))
    content = (tmp_path / "whole").read_bytes()
    for cut in [0, 10, *Random(0).sample(range(len(content)), 2), *range(4000, 16000, 5000)]:
        (tmp_path / "cut").write_bytes(content[:cut])
        kept = keys(History.read(tmp_path / "cut"))
        assert keys(run(tmp_path / "cut", executor := Table(), 16, strategy=strategy)) == whole
        assert sorted(kept + executor.trained) == sorted(whole)


def test_a_snapshot_changes_nothing_but_the_time_to_resume(tmp_path, monkeypatch):
    whole = keys(run(tmp_path / "whole", Table(), 30))
    monkeypatch.setattr("glyphnas.nas.snapshots.EVERY_SECONDS", 0)
    (journal := tmp_path / "cut" / "j").parent.mkdir()
    run(journal, Table(), 30, results=22)
    with monkeypatch.context() as patch:
        patch.setattr(STRATEGIES["reinforce"], "improve", lambda *_: pytest.fail("learned again"))
        run(journal, Table(), 30, results=0)
    assert keys(run(journal, Table(), 30)) == whole


def test_children_that_were_running_are_run_again(tmp_path):
    run(tmp_path / "j", first := Table(4), 10, results=3)
    history = run(tmp_path / "j", second := Table(4), 10)
    assert {job.key for job in first.running} < set(second.trained)
    assert sorted(first.trained + second.trained) == sorted(set(keys(history)))
    assert len(history.children) == 10


def test_a_finished_search_goes_on_only_with_a_larger_budget(tmp_path):
    run(tmp_path / "j", Table(), 4)
    run(tmp_path / "j", executor := Table(), 4)
    assert executor.trained == []
    history = run(tmp_path / "j", executor, 7)
    assert len(history.screened) == 7 and history.final_scores()
    assert sum(steps == 100 for _, steps, _, _ in executor.trained) == 3


def test_a_small_space_is_used_up_with_each_architecture_trained_once(tmp_path):
    space = Space(Frame((4, 8)), intermediate=(0, 0))
    history = run(tmp_path / "j", executor := Table(3), space=space, rungs=[100])
    screens = [name for name, _, _, final in executor.trained if not final]
    assert sorted(screens) == sorted({architecture_id(space.build(d)) for d in space.walk()})
    assert "every architecture" in history.stopped


def test_more_workers_than_the_controllers_batch_all_stay_busy(tmp_path):
    run(tmp_path / "j", executor := Table(40), 70, rungs=[100])
    assert executor.loads[:70] == [40] * 30 + list(range(40, 0, -1))


def test_a_failed_child_is_recorded_with_its_cause_and_the_search_goes_on(tmp_path):
    run(tmp_path / "j", Table(fails=lambda number: number % 2 == 0), 20, rungs=[100])
    results = History.read(tmp_path / "j").results[:20]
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


def test_one_child_in_six_climbs_and_the_final_is_on_fresh_seeds(tmp_path):
    history = run(tmp_path / "j", Table(3), 72, rungs=[100, 400, 1200], strategy="evolution")
    steps = [result.steps for result in history.results if not result.final]
    assert [steps.count(rung) for rung in (100, 400, 1200)] == [72, 12, 2]
    finals = [result for result in history.results if result.final]
    assert {r.steps for r in finals} == {2000} and len({r.id for r in finals}) >= 4
    assert not {r.seed for r in finals} & {r.seed for r in history.results if not r.final}
    origins = [history.children[name].proposal.origin for name in history.final.latencies]
    assert origins[:2] == ["known", "uniform"]


@pytest.mark.parametrize(("seconds", "shortened"), [(200, True), (1185, False)])
def test_the_final_fits_inside_the_time(tmp_path, monkeypatch, seconds, shortened):
    executor = Table(2)
    monkeypatch.setattr("time.monotonic", lambda: executor.now)
    history = run(tmp_path / "j", executor, seconds=seconds, strategy="random")
    assert 0.9 * seconds < history.seconds <= seconds
    assert len(history.final_scores()) >= 4 and (history.final.steps < 2000) == shortened
    assert set(history.final.keys) == set(history.judged)


def test_a_real_gain_is_called_one(tmp_path):
    history = run(tmp_path / "j", Table(), 120)
    said = verdict(history)
    assert "beat the published NAS-FPN by" in said and "the search beat random search by" in said
    assert said.count("more than noise") == 2


def test_fast_starters_lose_the_final_to_the_published_pyramid(tmp_path):
    def reward(job):
        return 0.6 + 0.1 * (job.architecture == PUBLISHED) if job.final else wide_cells(job)

    history = run(tmp_path / "j", Table(reward=reward), 30)
    assert history.best() == (history.published, 0.7) and history.leader is not history.published
    assert "The winner is the published NAS-FPN" in verdict(history)
    assert "no child beat it" in verdict(history)


def test_a_search_that_did_no_better_than_random_says_so(tmp_path):
    def noise(job):
        return 0.6 if job.final else Random(str(job.key)).gauss(0.6, 0.01)

    said = verdict(run(tmp_path / "j", Table(reward=noise), 40))
    assert "did no better than random search" in said and "more than noise" not in said


def test_a_cold_start_learns_nothing_from_the_published_pyramid(tmp_path):
    run(tmp_path / "j", Table(), 6, warm=False)
    told = []
    history = History.read(tmp_path / "j", lambda proposal, result: told.append(result.id))
    assert history.published.id in history.final.latencies
    assert told and history.published.id not in told


def test_limits_hold_even_where_the_published_pyramid_breaks_them(tmp_path):
    assert TIMINGS.latency(PUBLISHED) > 117
    history = run(
        tmp_path / "j",
        Table(reward=lambda job: 1.0 * (job.architecture == PUBLISHED)),
        20,
        max_latency=117,
    )
    assert all(child.latency <= 117 for child in history.screened[1:])
    assert not history.best()[0].published and "over the limits" in verdict(history)
    flops = [pyramid_cost(child.architecture).flops for child in history.screened]
    assert max(flops) <= TEXT.max_flops


def test_a_finalist_that_measures_too_slow_cannot_win(tmp_path):
    def measure(pyramids):
        return [100 if pyramid == PUBLISHED else 900 for pyramid in pyramids]

    history = run(tmp_path / "j", Table(), 12, max_latency=200, measure=measure)
    assert history.best()[0].published and max(history.final_scores().values()) > history.best()[1]


def test_nothing_on_the_pareto_front_is_both_slower_and_worse(tmp_path):
    standings = Standings(run(tmp_path / "j", Table(), 30, strategy="random"), None)
    undominated = {
        (child.latency, value)
        for child, value in standings.ranking
        if not any(
            other.latency <= child.latency
            and more >= value
            and (other.latency, more) != (child.latency, value)
            for other, more in standings.ranking
        )
    }
    assert {(child.latency, value) for child, value in standings.front} == undominated


def test_with_many_workers_the_controller_learns_from_larger_batches(tmp_path, monkeypatch):
    updates = []
    monkeypatch.setattr(STRATEGIES["reinforce"], "improve", lambda *_: updates.append(workers))
    for workers in (1, 100):
        run(tmp_path / str(workers), Table(workers), 200, rungs=[100])
    assert 0 < updates.count(100) < 0.6 * updates.count(1)
