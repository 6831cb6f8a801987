"""`eval`: score players on cases, and compare them."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from chess_agents.cli import common
from chess_agents.cli.common import command_line, given, say, this_command
from chess_agents.errors import InputError

if TYPE_CHECKING:
    from chess_agents.settings.evaluation import Evaluation

_PLAYER_OPTIONS = ("base_url", "api_key_env", "protocol", "legal_moves")


@click.command("eval")
@click.argument("file", type=click.Path(path_type=Path), required=False)
@click.option("--player", "specs", metavar="PLAYER", multiple=True, help="In place of FILE's.")
@click.option("--limit", type=click.IntRange(min=1), metavar="N", help="Only the first N cases.")
@click.option("--repeats", type=int, metavar="N", help="Times to run each case. Default: 1.")
@click.option("--min-score", type=float, metavar="X", help="A lower mean exits 1.")
@click.option("--against", type=int, metavar="RUN", help="Compare with it. Default: the last.")
@click.option("--fresh", is_flag=True, help="Start a new run although one is unfinished.")
@click.option("--show", type=int, metavar="RUN", help="Report a stored run, and run nothing.")
@common.cost_option
@common.base_url_option
@common.key_option
@common.protocol_option
@common.legal_moves_option
@common.json_option
@common.db_option
def command(
    file: Path | None,
    specs: tuple[str, ...],
    limit: int | None,
    against: int | None,
    fresh: bool,
    show: int | None,
    as_json: bool,
    db: str | None,
    **options: Any,
) -> None:
    """Score players on cases, and compare them. The same command again resumes a stopped run.

    FILE is an evaluation in TOML, or puzzles in EPD or CSV. With none, the built-in suite is run.
    """
    from chess_agents.evals.report import build_report
    from chess_agents.render.evaluation import print_report
    from chess_agents.render.terminal import console
    from chess_agents.store.database import Store
    from chess_agents.store.runs import load_run

    if against is not None:
        with Store(db) as store:
            load_run(store, against)
    if show is None:
        run_id = _run(_settings(file, specs, limit, given(**options)), db, fresh=fresh)
    elif file or specs:
        raise InputError("--show reports a stored run, and takes no FILE or --player.")
    else:
        run_id = show
    with Store(db) as store:
        report = build_report(store, run_id, against)
    if as_json:
        common.print_json(report)
    else:
        print_report(report, console())
        say(f"See every step with: {command_line('replay', '--run', run_id, db=db)}")
    if report["unfinished"]:
        if show is None:
            say(f"Resume with: {this_command()}")
        raise SystemExit(common.UNFINISHED)
    if report["passed"] is False:
        if as_json:
            say(f"Below min_score: {', '.join(report['below_min_score'])}.")
        raise SystemExit(common.BELOW_THRESHOLD)


def _settings(
    file: Path | None, specs: tuple[str, ...], limit: int | None, options: dict[str, Any]
) -> "Evaluation":
    from chess_agents.cli.players import find_player, with_options
    from chess_agents.evals.loading import BUILTIN, load_evaluation, ready_to_run, with_all_cases
    from chess_agents.settings.evaluation import Evaluation, Puzzles

    if not file:
        settings = with_all_cases(Evaluation(name=BUILTIN, include=[BUILTIN]), Path())
    elif file.suffix.lower() in (".epd", ".csv", ".tsv"):
        puzzles = Puzzles(path=str(file), limit=limit)
        settings = with_all_cases(Evaluation(name=file.stem, puzzles=puzzles), Path())
    else:
        settings = load_evaluation(file)
    players = [find_player(spec, settings.players) for spec in specs] or settings.players
    for_players = {key: options.pop(key) for key in _PLAYER_OPTIONS if key in options}
    players = with_options(players, for_players) if players else []
    return ready_to_run(settings.changed(players=players, cases=settings.cases[:limit], **options))


def _run(settings: "Evaluation", db: str | None, *, fresh: bool) -> int:
    import asyncio

    from chess_agents.cli.progress import BarWatcher
    from chess_agents.evals.run import Experiment
    from chess_agents.store.database import Store

    watcher = BarWatcher(settings.name, "trials")
    experiment = Experiment(settings, watcher)
    with common.saying_how_to_resume(), Store(db, write=True) as store, watcher:
        return asyncio.run(experiment.run(store, fresh=fresh))
