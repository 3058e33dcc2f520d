"""`glyphnas audit`."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path
from random import Random
from typing import Any

from glyphnas.errors import GlyphnasError, InputError
from glyphnas.evaluation.agreement import Agreement, advise, measure_agreement, seed_noise
from glyphnas.experiments import search
from glyphnas.experiments.designs import Design
from glyphnas.experiments.findings.auditing import write_audit_report
from glyphnas.experiments.folders import check_folder, check_same, locked
from glyphnas.experiments.learning import TrainingData, open_training_data
from glyphnas.experiments.models import train_models
from glyphnas.experiments.preparation import Preparation
from glyphnas.experiments.settings.audit import AuditSettings
from glyphnas.experiments.settings.budget import BudgetSettings
from glyphnas.experiments.settings.cluster import ClusterSettings
from glyphnas.experiments.show import read_search
from glyphnas.experiments.workforce import executor_for, joined, own_hardware
from glyphnas.files import stamp, write_text
from glyphnas.nas import journal
from glyphnas.nas.history import History
from glyphnas.nas.jobs import Job, Key, Result
from glyphnas.nas.strategies.random_search import RandomSearch
from glyphnas.progress import Progress
from glyphnas.search_space.allowance import Allowance
from glyphnas.search_space.architecture import Architecture
from glyphnas.search_space.graph import architecture_id
from glyphnas.training.model import read_card

KIND, JOURNAL = "audit", "audit.jsonl"
FRESH_SEEDS = 1000  # past the search's own, on which its best children were lucky
CHEAP_SEEDS, FULL_SEEDS = 2, 3  # only the first architecture is trained in full more than once
TOP_SHARE = 0.4


@dataclass(frozen=True)
class Audited:
    """`rewards` has those of each seed, for each way of training it cheaply."""

    id: str
    source: str
    rewards: dict[str, list[float]]
    full: list[float]


@dataclass(frozen=True)
class AuditOutcome:
    """`picking` names the reward that picks finalists: that of the longest rung."""

    audited: list[Audited]
    agreements: dict[str, Agreement]
    picking: str
    full_noise: float
    advice: str
    out: Path

    def to_json(self) -> dict[str, Any]:
        chosen = self.agreements[self.picking]
        return {
            "kendall_tau": chosen.tau,
            "interval": list(chosen.interval),
            "architectures": len(self.audited),
            "rewards": {name: asdict(agreement) for name, agreement in self.agreements.items()},
            "full_noise": self.full_noise,
            "advice": self.advice,
            "results": [asdict(each) for each in self.audited],
        }


def run(settings: AuditSettings, progress: Progress) -> AuditOutcome:
    out, recipe = settings.out, search.search_recipe(settings)
    check_folder(out, JOURNAL, "audit")
    data = open_training_data(search.data_source(settings, progress), settings, progress)
    folder = settings.search or out / "search"
    if settings.search:
        check_same(
            folder, "search", read_search(folder).began["settings"], search.basis(data, recipe)
        )
    with locked(out):
        if not (out / JOURNAL).exists():
            write_text(out / JOURNAL, "")
        if not settings.search:
            search.run(replace(settings, out=folder), progress)
        history = read_search(folder)
        spread = _spread(history, settings.architectures, settings.seed)
        ways = {f"{steps} steps": (steps, False) for steps in history.rungs}
        picking = list(ways)[-1]
        ways["the final"] = history.final.steps if history.final else settings.steps_in_final, True
        seeds = range(first := settings.seed + FRESH_SEEDS, first + CHEAP_SEEDS)
        jobs = {
            (architecture, way): [Job(architecture, steps, seed, final) for seed in seeds]
            for architecture in spread
            for way, (steps, final) in ways.items()
        }
        every = [job for group in jobs.values() for job in group]
        rewards = _train_cheaply(every, history, folder, data, settings, progress)
        scores = _train_in_full(list(spread), data, settings, progress)
        audited = [
            Audited(
                architecture_id(architecture),
                source,
                {way: [rewards[job.key] for job in jobs[architecture, way]] for way in ways},
                scores[architecture],
            )
            for architecture, source in spread.items()
        ]
        truth, noise = [each.full[0] for each in audited], seed_noise([audited[0].full])
        agreements = {
            way: measure_agreement([each.rewards[way] for each in audited], truth) for way in ways
        }
        advice = advise(agreements, picking, truth, noise)
        outcome = AuditOutcome(audited, agreements, picking, noise, advice, out)
        write_audit_report(outcome, settings.steps)
    return outcome


def _spread(history: History, count: int, seed: int) -> dict[Architecture, str]:
    """The search's top children are where a cheap reward misleads, so they are always in it."""
    if not history.leader:
        raise InputError("the search to audit has no finished child")
    space, random = history.space, Random(f"audit {seed}")
    allowance = Allowance(space, history.timings, history.began["settings"]["max_latency"])
    spread = {history.published.architecture: "published"} if history.published else {}
    top = [child for child, _ in history.ranking() if not child.published]
    spread |= {child.architecture: "top child" for child in top[: round(TOP_SHARE * count)]}

    def wanted(decisions: Sequence[int]) -> bool:
        taken = map(architecture_id, spread)
        architecture = space.build(decisions)
        return allowance.share(architecture) <= 1 and architecture_id(architecture) not in taken

    while len(spread) < count and (proposal := RandomSearch(space, seed).ask(random, wanted)):
        spread[space.build(proposal.decisions)] = "random"
    return spread


def _train_cheaply(
    jobs: Sequence[Job],
    history: History,
    folder: Path,
    data: TrainingData,
    settings: AuditSettings,
    progress: Progress,
) -> dict[Key, float]:
    """Each reward goes into the audit's own journal as it comes."""
    path, identity = settings.out / JOURNAL, {"search": history.began["id"]}
    journal.drop_torn_line(path)
    if not path.stat().st_size:
        journal.append_event(path, {"event": "began"} | stamp(KIND, journal.VERSION) | identity)
    header, *events = journal.read_events(path, KIND)
    check_same(settings.out, "audit", header, identity)
    rewards = {tuple(event["key"]): event["reward"] for event in events}
    if not (due := [job for job in jobs if job.key not in rewards]):
        return rewards
    with joined(settings):
        recipe, hardware = search.search_recipe(settings), own_hardware(settings)
        nursery = Preparation(history, folder, data, recipe, hardware).nursery()
        with executor_for(nursery, search.trial_job(history), settings, progress) as executor:
            for job in due:
                executor.submit(job)
            while left := sum(job.steps for job in due if job.key not in rewards):
                progress.update("Training cheaply", 1 - left / sum(job.steps for job in jobs))
                if result := executor.next_result(1):
                    rewards[result.key] = _recorded(path, result)
    return rewards


def _recorded(path: Path, result: Result) -> float:
    if result.reward is None:
        raise GlyphnasError(f"architecture {result.id} failed with {result.cause}")
    journal.append_event(path, {"event": "finished", "key": result.key, "reward": result.reward})
    return result.reward


def _train_in_full(
    spread: Sequence[Architecture], data: TrainingData, settings: AuditSettings, progress: Progress
) -> dict[Architecture, list[float]]:
    """Validation F, since the test set only reports."""
    runs = [(architecture, 0) for architecture in spread]
    runs += [(spread[0], extra) for extra in range(1, FULL_SEEDS)]
    folders = {settings.out / "models" / f"{architecture_id(a)}-{n}": (a, n) for a, n in runs}
    shared = {field.name: getattr(settings, field.name) for field in fields(ClusterSettings)}
    recipe = search.search_recipe(settings)
    train_models(
        {folder: Design(recipe, architecture) for folder, (architecture, _) in folders.items()},
        data,
        BudgetSettings(**shared, steps=settings.steps),
        progress,
        seeds={folder: settings.seed + extra for folder, (_, extra) in folders.items()},
        views=False,
    )
    scores: dict[Architecture, list[float]] = {architecture: [] for architecture in spread}
    for folder, (architecture, _) in folders.items():
        scores[architecture].append(read_card(folder).training["validation"]["f"])
    return scores
