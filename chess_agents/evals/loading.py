"""An evaluation with all its cases gathered, and everything in it named apart."""

from collections import Counter
from pathlib import Path

from chess_agents.errors import InputError
from chess_agents.evals.puzzles import load_puzzles
from chess_agents.settings.cases import Case
from chess_agents.settings.evaluation import Evaluation
from chess_agents.settings.files import load_settings
from chess_agents.settings.tournament import Roster

BUILTIN = "builtin"
_SUITE = Path(__file__).with_name("suite.toml")


def load_evaluation(path: Path) -> Evaluation:
    settings = load_settings(path, Evaluation)
    return with_all_cases(settings, path.parent, within=(path.resolve(),))


def with_all_cases(settings: Evaluation, folder: Path, within: tuple[Path, ...] = ()) -> Evaluation:
    cases = list(settings.cases)
    for name in settings.include:
        path = _SUITE if name == BUILTIN else folder / Path(name).expanduser()
        if path.resolve() in within:
            raise InputError(f"{path} includes itself.")
        included = load_settings(path, Evaluation)
        cases += with_all_cases(included, path.parent, (*within, path.resolve())).cases
    if puzzles := settings.puzzles:
        cases += load_puzzles(folder / Path(puzzles.path).expanduser(), puzzles.limit)
    return settings.changed(cases=cases, include=[], puzzles=None)


def ready_to_run(settings: Evaluation) -> Evaluation:
    if not settings.players:
        raise InputError("The evaluation has no players. Add [[players]], or use --player.")
    if not settings.cases:
        raise InputError('The evaluation has no cases. Add [[cases]], or include = "builtin".')
    if any(player.kind == "human" for player in settings.players):
        raise InputError("A human cannot be evaluated.")
    players = Roster(players=settings.players).players
    return settings.changed(players=players, cases=_named_apart(settings.cases))


def _named_apart(cases: list[Case]) -> list[Case]:
    seen: Counter[str] = Counter()
    named = []
    for place, case in enumerate(cases, start=1):
        name = stem = case.name or f"case {place}"
        while seen[name]:
            seen[stem] += 1
            name = f"{stem} #{seen[stem]}"
        seen[name] += 1
        named.append(case.model_copy(update={"name": name}))
    return named
