"""Playing stored games, several at once, saving as they go."""

import asyncio
import sys
import time
from collections.abc import Callable, Coroutine, Iterable, Sequence
from itertools import takewhile
from typing import Any, TypeVar

from chess_agents.agents.game import INTERRUPTED, play_game
from chess_agents.agents.lineup import Lineup
from chess_agents.errors import RunStopped, StorageError
from chess_agents.game.events import Event, GameEnded, GameStopped, Usage
from chess_agents.game.records import GameRecord
from chess_agents.models.budget import Budget
from chess_agents.parallel import in_parallel
from chess_agents.store import tournaments as stored
from chess_agents.store.database import Store
from chess_agents.store.games import load_game
from chess_agents.store.recorder import Recorder, write_event
from chess_agents.store.transcripts import load_transcript
from chess_agents.tournament.watcher import Watcher

# With nobody there to press Ctrl-C again, the wait for replies in flight has to end.
_UNATTENDED_GRACE_SECONDS = 3

T = TypeVar("T")


async def run_games(
    store: Store,
    game_ids: Iterable[int],
    lineup: Lineup,
    concurrency: int,
    watcher: Watcher,
    on_end: Callable[[int], None] = lambda _: None,
) -> None:
    """Play each game until it ends or stops. `game_ids` is read as places come free."""
    recorder = Recorder(store, write_event)

    async def work(game_id: int) -> None:
        try:
            if await _play(store, load_game(store, game_id), lineup, recorder, watcher):
                on_end(game_id)
        except StorageError as error:
            lineup.budget.closed = f"{error} All that was saved before is safe."
            watcher.notice(lineup.budget.closed)

    due = takewhile(lambda _: not lineup.budget.closed, game_ids)
    try:
        await with_grace(in_parallel(work, due, concurrency), lineup.budget, watcher)
    finally:
        recorder.commit()


async def _play(
    store: Store, game: GameRecord, lineup: Lineup, recorder: Recorder, watcher: Watcher
) -> bool:
    async def sink(game_id: int, events: Sequence[Event]) -> None:
        await recorder(game_id, events)
        for event in events:
            watcher.event(game, event)

    if obstacle := lineup.obstacle(game) or _spent_budget(game, lineup.budget):
        await sink(game.id, [GameStopped(obstacle)])
        return False
    outcome = await play_game(game, load_transcript(store, game.id), lineup, sink)
    return isinstance(outcome, GameEnded)


def _spent_budget(game: GameRecord, budget: Budget) -> str | None:
    """A game under way may still have a paid reply to act on, and one without models is free."""
    if not game.started_at and "model" in (game.white.kind, game.black.kind):
        try:
            budget.check()
        except RunStopped as stop:
            return str(stop)
    return None


async def with_grace(work: Coroutine[Any, Any, T], budget: Budget, watcher: Watcher) -> T:
    """Run the work. When cancelled, first let the replies already paid for arrive and be saved."""
    task = asyncio.create_task(work)
    try:
        return await asyncio.shield(task)
    except asyncio.CancelledError:
        budget.closed = INTERRUPTED
        attended = sys.stderr is not None and sys.stderr.isatty()
        deadline = time.monotonic() + (float("inf") if attended else _UNATTENDED_GRACE_SECONDS)
        if budget.in_flight:
            watcher.notice("Waiting for the replies in flight. Press Ctrl-C again to drop them.")
        while budget.in_flight and time.monotonic() < deadline:
            await asyncio.sleep(0.05)
        raise
    finally:
        task.cancel()
        await asyncio.gather(task, return_exceptions=True)


def carry_over_spending(
    store: Store, scope: str, scope_id: int, lineup: Lineup, watcher: Watcher
) -> None:
    """Make the budget count what earlier runs spent, at today's price where none was known."""

    def cost(player: str, model: str, usage: Usage) -> float | None:
        found = next((one for one in lineup.models(player) if one.connection.model == model), None)
        return found.pricing.cost(usage) if found else None

    with store.transaction():
        stored.price_unpriced(store, scope, scope_id, cost)
    spent, budget = stored.spent(store, scope, scope_id), lineup.budget
    budget.cost_usd, budget.tokens = spent.cost_usd, spent.tokens
    if budget.max_cost_usd is not None and spent.requests_of_unknown_cost:
        watcher.notice(
            f"Earlier requests of unknown cost ({spent.requests_of_unknown_cost}) are not "
            "counted against max_cost_usd."
        )
