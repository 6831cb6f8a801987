"""The Python API, which mirrors the command line."""

import asyncio
import contextlib
import os
import warnings
from collections.abc import Coroutine
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

import chess

from chess_agents.agents.hooks import Block, Hook, HookContext
from chess_agents.errors import ChessAgentsError, InputError
from chess_agents.game.events import Event, GameStopped, Notice
from chess_agents.game.messages import Message, ToolCall
from chess_agents.game.notation import read_position
from chess_agents.game.records import GameRecord, Start
from chess_agents.game.standings import Standings
from chess_agents.pgn.writer import write_pgn
from chess_agents.render.chat import transcript_json
from chess_agents.render.listing import game_json
from chess_agents.render.pictures import board_svg
from chess_agents.settings.files import load_tournament
from chess_agents.settings.player import Player
from chess_agents.settings.tournament import GameRules, Tournament
from chess_agents.store import games, tournaments
from chess_agents.store.analyses import load_analysis
from chess_agents.store.database import Store
from chess_agents.store.transcripts import load_transcript
from chess_agents.tournament import run, single
from chess_agents.tournament.standings import compute_standings
from chess_agents.tournament.watcher import Watcher

__all__ = [
    "Block",
    "ChessAgentsError",
    "Game",
    "Hook",
    "HookContext",
    "InputError",
    "Message",
    "Player",
    "Standings",
    "ToolCall",
    "Tournament",
    "list_games",
    "load_game",
    "play",
    "play_async",
    "resume",
    "run_tournament",
    "run_tournament_async",
    "standings",
]

FilePath = str | os.PathLike[str]
T = TypeVar("T")


class Game:
    """A stored game. In a notebook it shows as its last position."""

    def __init__(self, record: GameRecord, store: Store) -> None:
        self._record, self._database = record, store.path.resolve()
        self.id = record.id
        self.white, self.black = record.white.name, record.black.name
        self.result, self.termination, self.detail = (
            record.result,
            record.termination,
            record.detail,
        )
        self.moves = [move.uci for move in record.moves]
        self.cost_usd = record.totals.cost_usd

    def board(self, ply: int | None = None) -> chess.Board:
        """The position after that many plies; by default the last."""
        return self._record.board(ply)

    def pgn(self) -> str:
        with Store(self._database) as store:
            return write_pgn(self._record, load_analysis(store, self.id))

    def to_dict(self) -> dict[str, Any]:
        """As in `games --json`."""
        return game_json(self._record)

    def transcript(self) -> dict[str, Any]:
        """As in `transcript --json`."""
        with Store(self._database) as store:
            return transcript_json(self._record, load_transcript(store, self.id))

    def __repr__(self) -> str:
        players = f"{self._record.white.label} vs {self._record.black.label}"
        return f"<Game {self.id}: {players}, {self.result} after {len(self.moves)} plies>"

    def _repr_svg_(self) -> str:
        return board_svg(self.board())


async def play_async(
    white: Player | str = "local",
    black: Player | str = "local",
    *,
    fen: str | None = None,
    seed: int | None = None,
    max_plies: int = 300,
    banter: bool = False,
    max_cost_usd: float | None = None,
    db: FilePath | None = None,
) -> Game:
    """Play one game. If it has to stop, its result is `*` and `detail` says why."""
    players = [_player(white), _player(black)]
    if banter:
        players = [one.changed(banter=True) if one.kind == "model" else one for one in players]
    rules = GameRules(seed=seed, max_plies=max_plies, max_cost_usd=max_cost_usd)
    watcher = _Warnings()
    start = Start() if fen is None else read_position(fen)
    new = single.prepare_game(players[0], players[1], start, rules, watcher)
    with Store(db, write=True) as store:
        record = await single.play_new_game(store, new, watcher)
        watcher.warn()
        return Game(record, store)


def play(
    white: Player | str = "local",
    black: Player | str = "local",
    *,
    fen: str | None = None,
    seed: int | None = None,
    max_plies: int = 300,
    banter: bool = False,
    max_cost_usd: float | None = None,
    db: FilePath | None = None,
) -> Game:
    """Play one game. If it has to stop, its result is `*` and `detail` says why."""
    return _wait_for(
        play_async(
            white,
            black,
            fen=fen,
            seed=seed,
            max_plies=max_plies,
            banter=banter,
            max_cost_usd=max_cost_usd,
            db=db,
        )
    )


def resume(
    game: int,
    white: Player | str | None = None,
    black: Player | str | None = None,
    *,
    max_cost_usd: float | None = None,
    accept_changes: bool = False,
    db: FilePath | None = None,
) -> Game:
    """Go on with an unfinished game, by default with the players as they were stored."""

    async def go_on() -> Game:
        watcher = _Warnings()
        caps = {} if max_cost_usd is None else {"max_cost_usd": max_cost_usd}
        saved = single.stored_players(load_game(game, db=db)._record)
        players = [_player(given or old) for given, old in zip((white, black), saved, strict=True)]
        with Store(db, write=True) as store:
            record = await single.resume_game(
                store, game, players, watcher, caps=caps, accept_changes=accept_changes
            )
            watcher.warn()
            return Game(record, store)

    return _wait_for(go_on())


async def run_tournament_async(
    tournament: Tournament | FilePath, *, accept_changes: bool = False, db: FilePath | None = None
) -> Standings:
    """Run a tournament, or go on with it. `unfinished_games` says whether it is complete."""
    settings = (
        tournament if isinstance(tournament, Tournament) else load_tournament(Path(tournament))
    )
    watcher = _Warnings()
    entry = run.enter(settings, watcher)
    with Store(db, write=True) as store:
        await run.run_tournament(store, entry, watcher, accept_changes=accept_changes)
        watcher.warn()
        return compute_standings(store, tournaments.load_tournament(store, settings.title))


def run_tournament(
    tournament: Tournament | FilePath, *, accept_changes: bool = False, db: FilePath | None = None
) -> Standings:
    """Run a tournament, or go on with it. `unfinished_games` says whether it is complete."""
    return _wait_for(run_tournament_async(tournament, accept_changes=accept_changes, db=db))


def standings(
    tournament: str | None = None, *, pooled: bool = False, db: FilePath | None = None
) -> Standings:
    """Of a tournament, by default the latest; or of every game, pooled."""
    with Store(db) as store:
        return compute_standings(
            store, None if pooled else tournaments.load_tournament(store, tournament)
        )


def load_game(game: int, *, db: FilePath | None = None) -> Game:
    with Store(db) as store:
        return Game(games.load_game(store, game), store)


def list_games(tournament: str | None = None, *, db: FilePath | None = None) -> list[Game]:
    with Store(db) as store:
        found = games.iter_games(store, tournaments.tournament_id(store, tournament))
        return [Game(record, store) for record in found]


def _player(player: Player | str) -> Player:
    return player if isinstance(player, Player) else Player(model=player)


class _Warnings(Watcher):
    """Keeps notices until play is over: where warnings are errors, one would stop the games."""

    def __init__(self) -> None:
        self._texts: dict[str, None] = {}

    def event(self, game: GameRecord, event: Event) -> None:
        if isinstance(event, Notice | GameStopped):
            self.notice(event.text if isinstance(event, Notice) else event.reason)

    def notice(self, text: str) -> None:
        self._texts[text] = None

    def warn(self) -> None:
        for text in self._texts:
            warnings.warn(text, stacklevel=3)


def _wait_for(work: Coroutine[Any, Any, T]) -> T:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        has_loop = False
    else:
        has_loop = True
    if not has_loop:
        return asyncio.run(work)
    # A notebook's loop is running already, so the work gets its own in another thread.
    loop = asyncio.new_event_loop()
    task = loop.create_task(work)
    with contextlib.closing(loop), ThreadPoolExecutor(1) as thread:
        try:
            return thread.submit(loop.run_until_complete, task).result()
        except KeyboardInterrupt:
            loop.call_soon_threadsafe(task.cancel)
            raise
