"""Finding games and tournaments a page at a time, however many there are."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from chess_agents.errors import InputError
from chess_agents.store.database import Store
from chess_agents.store.games import load_game, within
from chess_agents.store.tournaments import tournament_id


@dataclass(frozen=True, slots=True)
class GameFilter:
    tournament: int | None = None
    # Both sides' exact names, in either colour.
    player: str | None = None
    opponent: str | None = None
    # Part of a player's or an opening's name.
    name: str | None = None
    result: str | None = None
    termination: str | None = None


def chosen_games(store: Store, game_ids: Sequence[int], tournament: str | None) -> list[int]:
    """The games named, or else all that have begun, in one tournament or in any."""
    if game_ids and tournament:
        raise InputError("Give either games or --tournament.")
    if game_ids:
        return [load_game(store, game_id).id for game_id in game_ids]
    where, parameters = within(tournament_id(store, tournament))
    sql = f"SELECT id FROM games WHERE {where} AND started_at IS NOT NULL ORDER BY id"
    return [row[0] for row in store.rows(sql, parameters)]


def find_games(
    store: Store, wanted: GameFilter, limit: int = -1, offset: int = 0
) -> list[dict[str, Any]]:
    """A tournament's games in the order of play; otherwise the newest first."""
    tests = {
        "tournament_id = ?": wanted.tournament,
        "? IN (white, black)": wanted.player,
        "? IN (black, white)": wanted.opponent,
        "instr(lower(printf('%s %s %s', white, black, opening)), lower(?))": wanted.name,
        "result = ?": wanted.result,
        "termination = ?": wanted.termination,
    }
    given = {test: value for test, value in tests.items() if value}
    sql = f"""
        SELECT id, round, white, black, result, termination, opening, white_id, black_id,
            started_at IS NOT NULL AS started,
            (SELECT name FROM tournaments WHERE tournaments.id = tournament_id) AS tournament,
            (SELECT coalesce(max(ply), 0) FROM moves WHERE game_id = games.id) AS plies
        FROM games WHERE {" AND ".join(given) or "1"}
        ORDER BY id {"ASC" if wanted.tournament else "DESC"} LIMIT ? OFFSET ?
    """
    return [dict(row) for row in store.rows(sql, [*given.values(), limit, offset])]


def find_tournaments(store: Store, limit: int = -1, offset: int = 0) -> list[dict[str, Any]]:
    """The most recently run first."""
    sql = """
        SELECT id, name,
            (SELECT count(*) FROM games WHERE tournament_id = page.id) AS games
        FROM (SELECT * FROM tournaments ORDER BY last_run_at DESC, id DESC LIMIT ? OFFSET ?) AS page
    """
    return [dict(row) for row in store.rows(sql, [limit, offset])]


def tournament_name(store: Store, number: int) -> str:
    if name := store.value("SELECT name FROM tournaments WHERE id = ?", [number]):
        return str(name)
    raise InputError(f"There is no tournament {number}.")
