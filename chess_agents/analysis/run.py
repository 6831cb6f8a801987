"""Analysing stored games. Each position is saved as it is done, and never done again."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from chess_agents.analysis.formulas import judge_game
from chess_agents.engines.evaluator import Evaluator, position_of
from chess_agents.errors import RunStopped, Stop
from chess_agents.game.verdicts import Evaluation
from chess_agents.store import analyses
from chess_agents.store.database import Store
from chess_agents.store.games import load_game

# Enough that the cores stay busy while one game waits for its last position.
_GAMES_AT_ONCE = 4


@dataclass
class Progress:
    positions: int = 0
    done: int = 0
    # Those that were not known already.
    evaluated: int = 0
    failures: dict[int, str] = field(default_factory=dict)


async def analyse_games(
    store: Store,
    game_ids: Sequence[int],
    evaluator: Evaluator,
    report: Callable[[Progress], None] = lambda _: None,
) -> Progress:
    return await _Run(store, evaluator, report).analyse(game_ids)


class _Run:
    def __init__(
        self, store: Store, evaluator: Evaluator, report: Callable[[Progress], None]
    ) -> None:
        self._store = store
        self._evaluator = evaluator
        self._report = report
        self._progress = Progress()
        self._under_way: dict[str, asyncio.Task[Evaluation]] = {}
        with store.transaction():
            self._engine_id = analyses.engine_id(store, evaluator.title)

    async def analyse(self, game_ids: Sequence[int]) -> Progress:
        due = analyses.games_due(self._store, game_ids, self._engine_id)
        self._progress.positions = sum(plies + 1 for plies in due.values())
        self._report(self._progress)
        queue = iter(due)

        async def work() -> None:
            for game_id in queue:
                try:
                    await self._game(game_id)
                except RunStopped:
                    raise
                except Stop as stop:
                    self._progress.failures[game_id] = str(stop)

        workers = [asyncio.create_task(work()) for _ in range(_GAMES_AT_ONCE)]
        try:
            await asyncio.gather(*workers)
        finally:
            tasks = [*workers, *self._under_way.values()]
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
        return self._progress

    async def _game(self, game_id: int) -> None:
        game = load_game(self._store, game_id)
        fens = [game.start.fen, *(move.fen for move in game.moves)]
        positions = [position_of(fen, chess960=game.start.chess960) for fen in fens]
        evaluations = await asyncio.gather(*map(self._evaluation, positions))
        analysis = judge_game(self._evaluator.title, game.moves, evaluations)
        with self._store.transaction():
            analyses.save_analysis(self._store, game_id, self._engine_id, analysis)

    async def _evaluation(self, position: str) -> Evaluation:
        found = analyses.find_evaluation(self._store, self._engine_id, position)
        if not found:
            if position not in self._under_way:
                self._under_way[position] = asyncio.create_task(self._evaluate(position))
            found = await asyncio.shield(self._under_way[position])
        self._progress.done += 1
        self._report(self._progress)
        return found

    async def _evaluate(self, position: str) -> Evaluation:
        evaluation = await self._evaluator.evaluate(position)
        with self._store.transaction():
            analyses.save_evaluation(self._store, self._engine_id, position, evaluation)
        del self._under_way[position]
        self._progress.evaluated += 1
        return evaluation
