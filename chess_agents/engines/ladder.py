"""Reference players from random play upwards, since most models are below any engine."""

from typing import Any

from chess_agents.errors import InputError
from chess_agents.settings.player import Player

# Results are published against these numbers, so a rung's meaning never changes.
RUNGS: dict[int, dict[str, Any]] = {
    0: {"nodes": 1000, "random_share": 1.0},
    1: {"nodes": 1000, "random_share": 0.9},
    2: {"nodes": 1000, "random_share": 0.75},
    3: {"nodes": 1000, "random_share": 0.6},
    4: {"nodes": 1000, "random_share": 0.45},
    5: {"nodes": 1000, "random_share": 0.3},
    6: {"nodes": 1000, "random_share": 0.2},
    7: {"nodes": 1000, "random_share": 0.1},
    8: {"nodes": 1000, "random_share": 0.04},
    9: {"nodes": 1000},
    10: {"nodes": 4000},
}


def as_engine(player: Player) -> Player:
    """The engine settings that a `ladder:RUNG` player stands for; any other player as it is."""
    if player.provider != "ladder":
        return player
    rung = player.model_name.strip()
    if not rung.isdecimal() or int(rung) not in RUNGS:
        raise InputError(f"There is no {player.model}: the rungs are 0 to {max(RUNGS)}.")
    return Player(
        name=player.title, model="engine:stockfish", options={"Hash": 1}, **RUNGS[int(rung)]
    )
