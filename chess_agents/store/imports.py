"""Games that came from PGN files."""

from collections.abc import Iterator

from chess_agents.game.records import GameRecord
from chess_agents.store.database import Store, now
from chess_agents.store.games import create_game, load_game
from chess_agents.store.tournaments import find_tournament, save_tournament


def find_imported(store: Store, fingerprint: str) -> tuple[int, str] | None:
    """The id and PGN of the game that was imported under it."""
    rows = store.rows("SELECT id, pgn FROM games WHERE fingerprint = ?", [fingerprint])
    return next(((row["id"], row["pgn"]) for row in rows), None)


def played_here(store: Store, game: GameRecord) -> Iterator[GameRecord]:
    """Games played into this database with the same round, result and moves."""
    sql = """
        SELECT id FROM games
        WHERE pgn IS NULL AND round IS ? AND result = ? AND started_at IS NOT NULL
        AND (SELECT fen FROM moves WHERE game_id = id AND ply = ?) IS ?
    """
    last = game.moves[-1].fen if game.moves else None
    for (game_id,) in store.rows(sql, [game.round, game.result, len(game.moves) or 1, last]):
        stored = load_game(store, game_id)
        if [move.uci for move in stored.moves] == [move.uci for move in game.moves]:
            yield stored


def save_imported(store: Store, game: GameRecord, fingerprint: str) -> int:
    """Inside the caller's transaction."""
    return create_game(
        store,
        game.white,
        game.black,
        game.start,
        game.moves,
        tournament_id=_tournament_id(store, game.tournament) if game.tournament else None,
        round=game.round,
        result=game.result,
        termination=game.termination,
        detail=game.detail,
        started_at=now(),
        pgn=game.pgn,
        fingerprint=fingerprint,
    )


def _tournament_id(store: Store, name: str) -> int:
    """Others' games never join a tournament that is played here."""
    while (found := find_tournament(store, name)) and found.settings:
        name += " (imported)"
    return save_tournament(store, name, {})
