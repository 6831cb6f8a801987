"""`analyse`: an engine's verdict on stored moves."""

from contextlib import AbstractAsyncContextManager
from dataclasses import asdict

import click

from chess_agents.cli import common
from chess_agents.cli.common import say, this_command
from chess_agents.errors import InputError
from chess_agents.text import count


@click.command("analyse")
@click.argument("game_ids", metavar="[GAME]...", type=int, nargs=-1)
@click.option("--tournament", metavar="NAME", help="This tournament's games.")
@click.option("--engine", metavar="COMMAND", help="A UCI engine. Default: stockfish.")
@click.option(
    "--nodes", type=click.IntRange(min=1), metavar="N", help="For each position. Default: 100000."
)
@click.option("--depth", type=click.IntRange(min=1), metavar="N", help="In place of --nodes.")
@common.workers_option
@common.scheduler_option
@common.json_option
@common.db_option
def command(
    game_ids: tuple[int, ...],
    tournament: str | None,
    engine: str | None,
    nodes: int | None,
    depth: int | None,
    workers: int | None,
    scheduler: str | None,
    as_json: bool,
    db: str | None,
) -> None:
    """Have an engine judge every move of these games, by default of all.

    The same command again goes on where it stopped.
    """
    import asyncio

    from chess_agents.analysis.run import Progress, analyse_games
    from chess_agents.cli.progress import progress_bar
    from chess_agents.engines.evaluator import (
        DEFAULT_NODES,
        EngineSettings,
        Evaluator,
        LocalEvaluator,
    )
    from chess_agents.render.listing import analysis_grid
    from chess_agents.render.terminal import console
    from chess_agents.store.analyses import load_analysis
    from chess_agents.store.browse import chosen_games
    from chess_agents.store.database import Store
    from chess_agents.store.games import load_game

    settings = EngineSettings(
        engine or "stockfish", nodes if depth else nodes or DEFAULT_NODES, depth
    )
    with Store(db) as store:
        chosen = chosen_games(store, game_ids, tournament)
        if not chosen:
            raise InputError(f"There are no games to analyse in {store.path}.")

    engines: AbstractAsyncContextManager[Evaluator]
    if cluster := common.chosen_cluster(workers, scheduler):
        from chess_agents.cluster.positions import cluster_evaluator

        engines = cluster_evaluator(cluster, settings, say)
    else:
        engines = LocalEvaluator(settings)

    async def run(store: Store) -> Progress:
        async with engines as evaluator:
            with progress_bar(evaluator.title, "positions") as bar:
                progress = await analyse_games(
                    store, chosen, evaluator, lambda now: bar.show(now.done, now.positions)
                )
            say(f"{evaluator.title}: {count(progress.evaluated, 'new position')}.")
            return progress

    with Store(db, write=True) as store:
        try:
            failures = asyncio.run(run(store)).failures
        except KeyboardInterrupt:
            say(f"Stopped. Resume with: {this_command()}")
            raise
        analysed = ((game, found) for game in chosen if (found := load_analysis(store, game)))
        if as_json:
            common.print_json([{"game": game, **asdict(found)} for game, found in analysed])
        else:
            analysis_grid((load_game(store, game), found) for game, found in analysed).print(
                console()
            )
    for game, cause in failures.items():
        say(f"Game {game} was not analysed. {cause}")
    if failures:
        say(f"Try again with: {this_command()}")
        raise SystemExit(common.UNFINISHED)
