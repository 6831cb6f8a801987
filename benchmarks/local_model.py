"""Moves a second of the real default model, under each setting of its server."""

import os
import sqlite3
import tempfile
from contextlib import closing
from datetime import datetime
from pathlib import Path

from benchmarks.measure import PRODUCT, measure

PLIES = 12


def moves_a_second(games: int, **server: int) -> str:
    os.environ.update(
        {f"CHESS_AGENTS_LOCAL_{name.upper()}": str(value) for name, value in server.items()}
    )
    players = ["--player", "local"] * 2
    rules = [
        "--games-per-pair",
        4,
        "--concurrency",
        games,
        "--max-plies",
        PLIES,
        "--openings",
        "builtin",
    ]
    with tempfile.TemporaryDirectory() as folder:
        measure(*PRODUCT, "tournament", *players, *rules, "--seed", 1, "--db", Path(folder, "l.db"))
        with closing(sqlite3.connect(Path(folder, "l.db"))) as connection:
            [times] = connection.execute("SELECT min(started_at), max(ended_at) FROM games")
            [(moves,)] = connection.execute("SELECT count(*) FROM moves WHERE source = 'player'")
            sums = "SELECT sum(cached_tokens), sum(input_tokens), sum(output_tokens) FROM requests"
            [(cached, read, written)] = connection.execute(sums)
    for name in server:
        del os.environ[f"CHESS_AGENTS_LOCAL_{name.upper()}"]
    began, ended = map(datetime.fromisoformat, times)
    return (
        f"{moves / (ended - began).total_seconds():.2f} moves a second; a move has "
        f"{read / moves:.0f} tokens in ({cached / read:.0%} cached) and {written / moves:.0f} out"
    )


if __name__ == "__main__":
    for games in (1, 4):
        print(f"{games} at once, defaults: {moves_a_second(games)}")
        for threads, slots in ((1, 1), (2, 1), (1, 4), (2, 4))[: 2 if games == 1 else 4]:
            found = moves_a_second(games, threads=threads, slots=slots)
            print(f"{games} at once, {threads} threads, {slots} slots: {found}")
