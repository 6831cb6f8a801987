"""`export`: games as PGN, a table or pictures."""

import sys
from pathlib import Path

import click

from chess_agents.cli import common
from chess_agents.errors import InputError

_FORMATS = ["pgn", "csv", "svg", "png"]
_PICTURES = ("svg", "png")


@click.command("export")
@click.argument("game_ids", metavar="[GAME]...", type=int, nargs=-1)
@click.option("--tournament", metavar="NAME", help="This tournament's games.")
@click.option(
    "--format", "form", type=click.Choice(_FORMATS), help="Default: the ending of -o, else pgn."
)
@click.option("-o", "--output", type=click.Path(path_type=Path), help="Default: standard output.")
@click.option(
    "--ply",
    type=click.IntRange(min=0),
    metavar="N",
    help="Picture the position after N plies. Default: the last.",
)
@click.option(
    "--size",
    type=click.IntRange(64, 4096),
    default=400,
    metavar="PIXELS",
    help="A picture's width.",
)
@click.option("--flip", is_flag=True, help="Picture the board from Black's side.")
@common.db_option
def command(
    game_ids: tuple[int, ...],
    tournament: str | None,
    form: str | None,
    output: Path | None,
    ply: int | None,
    size: int,
    flip: bool,
    db: str | None,
) -> None:
    """Write games out: by default all of them, as PGN."""
    from chess_agents.pgn.writer import write_pgn
    from chess_agents.render import pictures
    from chess_agents.render.listing import game_json
    from chess_agents.render.tables import csv_text
    from chess_agents.store.database import Store
    from chess_agents.store.games import iter_games, load_game
    from chess_agents.store.tournaments import tournament_id

    ending = output.suffix.lower().lstrip(".") if output else ""
    form = form or (ending if ending in _FORMATS else "pgn")
    if game_ids and tournament:
        raise InputError("Give either games or --tournament.")
    if form == "png" and not output and sys.stdout.isatty():
        raise InputError(f"Name a file for the picture: -o board.{form}")
    with Store(db) as store:
        if output and output.exists() and store.path.exists() and output.samefile(store.path):
            raise InputError(f"{output} is the database itself. Name another file.")
        games = [load_game(store, game_id) for game_id in game_ids] or [
            game for game in iter_games(store, tournament_id(store, tournament)) if game.started_at
        ]
        if not games:
            raise InputError(f"There are no games to export in {store.path}.")
    content: str | bytes
    if form in _PICTURES:
        if len(games) > 1:
            raise InputError(
                f"A picture shows one game. Name it: export {games[-1].id} --format {form}"
            )
        if ply and ply > len(games[0].moves):
            raise InputError(f"Game {games[0].id} has only {len(games[0].moves)} plies.")
        draw = pictures.board_svg if form == "svg" else pictures.board_png
        content = draw(games[0].board(ply), size=size, flipped=flip)
    elif form == "csv":
        content = csv_text(map(game_json, games))
    else:
        content = "\n".join(map(write_pgn, games))
    common.write_output(content, output)
