"""The baseline: chess on AutoGen as it comes, one thread a game. It saves nothing.

python -m benchmarks.plain_autogen URL GAMES PLIES
"""

import sys
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated, Any

import chess
from autogen import ConversableAgent, register_function
from autogen.io import IOStream


class Silence:
    def print(self, *_: Any, **__: Any) -> None: ...

    def send(self, message: Any) -> None: ...

    def input(self, *_: Any, **__: Any) -> str:
        return "exit"


def play(url: str, plies: int) -> int:
    board, made_move = chess.Board(), False

    def get_legal_moves() -> str:
        return "Possible moves are: " + ",".join(move.uci() for move in board.legal_moves)

    def make_move(move: Annotated[str, "A move in UCI notation."]) -> str:
        nonlocal made_move
        board.push_uci(move)
        made_move = True
        return f"Moved from {move[:2]} to {move[2:4]}."

    def turn_is_over(_: Any) -> bool:
        nonlocal made_move
        was_made, made_move = made_move, False
        return was_made

    model = {"model": "scripted", "base_url": url, "api_key": "unused", "price": [0, 0]}
    proxy = ConversableAgent(
        "proxy",
        llm_config=False,
        is_termination_msg=turn_is_over,
        default_auto_reply="Please make a move.",
        human_input_mode="NEVER",
    )
    white, black = (
        ConversableAgent(
            color,
            system_message=f"You play chess as {color}. Call get_legal_moves, then make_move.",
            llm_config={"config_list": [model], "cache_seed": None},
            human_input_mode="NEVER",
        )
        for color in ("white", "black")
    )
    for player, opponent in ((white, black), (black, white)):
        for tool in (get_legal_moves, make_move):
            register_function(tool, caller=player, executor=proxy, description=tool.__name__)
        chat = {"sender": proxy, "recipient": player, "summary_method": "last_msg", "silent": True}
        player.register_nested_chats([chat], trigger=opponent)
    with IOStream.set_default(Silence()):
        # Black's greeting takes the place of its move in the first turn.
        black.initiate_chat(white, message="Your move.", max_turns=plies // 2, silent=True)
        black.generate_reply(sender=white)
    return len(board.move_stack)


if __name__ == "__main__":
    url, games, plies = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
    with ThreadPoolExecutor(games) as threads:
        print(sum(threads.map(play, [url] * games, [plies] * games)))
