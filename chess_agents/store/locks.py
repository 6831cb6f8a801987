"""One runner at a time for a tournament or a game. The system frees a dead runner's lock."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock, Timeout

from chess_agents.errors import InputError
from chess_agents.store.database import Store


@contextmanager
def sole_runner(store: Store, *, tournament: str | None, game_id: int = 0) -> Iterator[None]:
    subject = f"Game {game_id}" if tournament is None else f"The tournament {tournament!r}"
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
