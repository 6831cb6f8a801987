"""One runner at a time for a game, tournament or evaluation. A dead runner's lock is freed."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock, Timeout

from chess_agents.errors import InputError
from chess_agents.store.database import Store


@contextmanager
def sole_runner(
    store: Store, *, tournament: str | None = None, game_id: int = 0, evaluation: str | None = None
) -> Iterator[None]:
    subject = f"Game {game_id}" if tournament is None else f"The tournament {tournament!r}"
    if evaluation is not None:
        subject = f"The evaluation {evaluation!r}"
    database = store.path.resolve()
    folder = database.with_name(database.name + ".locks")
    lock = FileLock(folder / hashlib.sha256(subject.encode()).hexdigest()[:16], blocking=False)
    try:
        folder.mkdir(exist_ok=True)
        lock.acquire()
    except Timeout:
        raise InputError(f"{subject} is already running in another process.") from None
    except OSError as error:
        raise InputError(f"Cannot write to {folder}: {error.strerror}.") from None
    try:
        yield
    finally:
        lock.release()
