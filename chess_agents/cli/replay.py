"""`replay`: step through a game."""

import click

from chess_agents.cli import common


@click.command("replay")
@click.argument("game_id", metavar="[GAME]", type=int, required=False)
@click.option("--terminal", is_flag=True, help="Step through the game in this terminal.")
@click.option("--inner", is_flag=True, help="In the terminal, show the nested chats too.")
@common.db_option
def command(game_id: int | None, terminal: bool, inner: bool, db: str | None) -> None:
    """Replay a game, by default the latest."""
    from chess_agents.cli.terminal_replay import replay_in_terminal
    from chess_agents.store.database import Store
    from chess_agents.store.games import latest_game_id, load_game
    from chess_agents.store.transcripts import load_transcript

    with Store(db) as store:
        game = load_game(store, latest_game_id(store) if game_id is None else game_id)
        transcript = load_transcript(store, game.id)
    replay_in_terminal(game, transcript, inner=inner)
