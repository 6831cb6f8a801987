"""Rate the ladder's rungs against each other and against Stockfish's weakest UCI_Elo."""

import tempfile
from pathlib import Path

from chess_agents import Player, Tournament, run_tournament
from chess_agents.engines.ladder import RUNGS

GAMES_PER_PAIR = 12


def main() -> None:
    weakest = Player(
        name="UCI_Elo min", model="engine:stockfish", options={"UCI_Elo": "min", "Hash": 1}
    )
    settings = Tournament(
        name="ladder",
        players=[
            *(Player(model=f"ladder:{rung}") for rung in RUNGS),
            Player(model="greedy"),
            weakest,
        ],
        games_per_pair=GAMES_PER_PAIR,
        openings="builtin",
        seed=1,
        anchor={"player": "ladder:0", "rating": 0},
    )
    with tempfile.TemporaryDirectory() as folder:
        table = run_tournament(settings, db=Path(folder, "ladder.db"))
    print(f"{table.games} games\n\n| Player | Rating | 95% | Points |\n|---|---:|---:|---:|")
    for player in reversed(table.players):
        assert player.rating is not None and player.rating_high is not None
        margin = player.rating_high - player.rating
        score = f"{player.points:g}/{player.games}"
        print(f"| {player.name} | {player.rating:.0f} | ±{margin:.0f} | {score} |")


if __name__ == "__main__":
    main()
