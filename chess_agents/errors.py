"""The errors that users are meant to see. Anything else is a bug of ours."""

import difflib
from collections.abc import Iterable


class ChessAgentsError(Exception):
    """A foreseeable problem, with a message fit for the user."""


class InputError(ChessAgentsError):
    """Bad input, found before anything is spent."""


class Stop(ChessAgentsError):
    """A game cannot go on for now. It stays unfinished and can be resumed."""


class RunStopped(Stop):
    """No game of this run may go on: its budget is spent, or it was interrupted."""


class StorageError(RunStopped):
    """The database cannot be written, so no game may go on."""


def suggest(word: str, known: Iterable[str]) -> str:
    """A sentence to append to an error: the nearest known word, or else all of them."""
    choices = sorted(known)
    if nearest := difflib.get_close_matches(word.lower(), choices, n=1):
        return f" Did you mean {nearest[0]!r}?"
    return f" Choose from: {', '.join(choices)}." if choices else ""
