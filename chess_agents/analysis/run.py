"""Analysing stored games."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from chess_agents.analysis.cache import CachedEvaluator
from chess_agents.analysis.formulas import judge_game
from chess_agents.engines.evaluator import Evaluator, position_of
from chess_agents.errors import RunStopped, Stop
from chess_agents.game.verdicts import Evaluation
from chess_agents.parallel import in_parallel
from chess_agents.store import analyses
from chess_agents.store.database import Store
from chess_agents.store.games import load_game

# Enough that the cores stay busy while one game waits for its last position.
_GAMES_AT_ONCE = 8


@dataclass
class Progress:
    positions: int = 0
    done: int = 0
    # Those that were not known already.
    evaluated: int = 0
    failures: dict[int, str] = field(default_factory=dict)


async def analyse_games(
    store: Store, game_ids: Sequence[int], evaluator: Evaluator, report: Callable[[Progress], None]
) -> Progress:
    cache = CachedEvaluator(store, evaluator)
    due = analyses.games_due(store, game_ids, cache.engine_id)
    progress = Progress(positions=sum(plies + 1 for plies in due.values()))

    async def evaluate(position: str) -> Evaluation:
        evaluation = await cache.evaluate(position)
        progress.done += 1
        report(progress)
        return evaluation

    async def analyse(game_id: int) -> None:
        game = load_game(store, game_id)
        fens = [game.start.fen, *(move.fen for move in game.moves)]
        positions = [position_of(fen, chess960=game.start.chess960) for fen in fens]
        try:
            evaluations = await asyncio.gather(*map(evaluate, positions))
        except RunStopped:
            raise
        except Stop as stop:
            progress.failures[game_id] = str(stop)
            return
        with store.transaction():
            analysis = judge_game(cache.title, game.moves, evaluations)
            analyses.save_analysis(store, game_id, cache.engine_id, analysis)

    report(progress)
    async with cache:
        await in_parallel(analyse, due, _GAMES_AT_ONCE)
    progress.evaluated = cache.evaluated
    return progress
