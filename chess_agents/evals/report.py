"""A stored run as a report: the players side by side, and what changed. It is `eval --json`."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from statistics import fmean
from typing import Any

from chess_agents.evals.results import Result, added
from chess_agents.evals.scorers import SCORERS
from chess_agents.intervals import cautious_estimate
from chess_agents.store import runs
from chess_agents.store.database import Store

Json = dict[str, Any]
# A case's name, and what it is.
CaseId = tuple[str, str]

_SAME_SCORE = 0.0005


def build_report(store: Store, run_id: int, against: int | None = None) -> Json:
    """Each player is compared with the first, and with itself in an earlier run."""
    run = runs.load_run(store, run_id)
    results, scores = _results(store, run_id)
    first, *others = names = [player["name"] for player in run.settings["players"]]
    comparisons = [_compare(name, first, run_id, scores[name], scores[first]) for name in others]
    if earlier_id := against or runs.run_before(store, run):
        before = [one["name"] for one in runs.load_run(store, earlier_id).settings["players"]]
        _, earlier = _results(store, earlier_id)
        for name in names:
            # A lone player may have been renamed, or be another model.
            old = before[0] if len(before) == len(names) == 1 else name
            comparisons.append(_compare(name, old, earlier_id, scores[name], earlier[old]))
    players = [
        _summary(player, [one for one in results if one["player"] == name], scores[name])
        for name, player in zip(names, run.settings["players"], strict=True)
    ]
    least, judge = run.settings.get("min_score"), run.settings.get("judge")
    unfinished = sum(bool(result["error"]) for result in results)
    below = [
        one["name"] for one in players if least is not None and not _reaches(one["score"], least)
    ]
    return {
        "run": run.id,
        "name": run.name,
        "started_at": run.started_at,
        "unfinished": unfinished,
        "min_score": least,
        "passed": None if least is None or unfinished else not below,
        "below_min_score": below,
        "engine": run.settings["engine"],
        "judge": judge
        and {
            "model": judge["model"],
            "labels": "model-labelled",
            "unscored": sum("judge" in result["unscored"] for result in results),
            **added([result["judge_totals"] for result in results]),
        },
        "players": players,
        "comparisons": [comparison for comparison in comparisons if comparison["cases"]],
        "results": results,
    }


def _reaches(score: float | None, least: float) -> bool:
    return score is not None and score >= least


def _results(store: Store, run_id: int) -> tuple[list[Json], dict[str, dict[CaseId, float]]]:
    """Every trial, and each player's score on each case: the mean of its repeats."""
    results: list[Json] = []
    repeats: dict[str, dict[CaseId, list[float]]] = defaultdict(lambda: defaultdict(list))
    for trial in runs.run_trials(store, run_id):
        about = {"player": trial.player, "case": trial.case_name, "repeat": trial.repeat}
        results.append(about | {"trial": trial.id} | asdict(Result()) | (trial.result or {}))
        if (score := results[-1]["score"]) is not None:
            repeats[trial.player][trial.case_name, trial.case_key].append(score)
    scores: dict[str, dict[CaseId, float]] = defaultdict(dict)
    for player, cases in repeats.items():
        scores[player] = {case: fmean(each) for case, each in cases.items()}
    return results, scores


def _summary(player: Json, results: Sequence[Json], cases: dict[CaseId, float]) -> Json:
    """The interval is over cases: repeats of one case are not further samples of the task."""
    overall = cautious_estimate(list(cases.values()), 0, 1)
    finished = [result for result in results if not result["error"]]
    return {
        **{key: player[key] for key in ("name", "kind", "constrained")},
        "cases": len(cases),
        "score": overall.mean,
        "score_low": overall.low,
        "score_high": overall.high,
        "scores": {name: _mean(one["scores"][name] for one in finished) for name in SCORERS},
        "failures": dict(Counter(one["failure"] for one in finished if one["failure"])),
        "unscored": sum(len(result["unscored"]) for result in results),
        "trials_by_fallback": sum(result["by_fallback"] for result in results),
        **added([result["totals"] for result in results]),
    }


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return round(fmean(known), 6) if known else None


def _compare(
    player: str, other: str, run_id: int, own: dict[CaseId, float], theirs: dict[CaseId, float]
) -> Json:
    """Paired by case. A case that was edited between runs is left out."""
    shared = [case for case in own if case in theirs]
    difference = cautious_estimate([own[case] - theirs[case] for case in shared], -1, 1)
    return {
        "player": player,
        "against": other,
        "against_run": run_id,
        "cases": len(shared),
        "difference": difference.mean,
        "difference_low": difference.low,
        "difference_high": difference.high,
        "changed": [
            {"case": case[0], "from": round(theirs[case], 6), "to": round(own[case], 6)}
            for case in shared
            if abs(own[case] - theirs[case]) > _SAME_SCORE
        ],
    }
