"""Doing a limited number of things at once."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from typing import TypeVar

T = TypeVar("T")


async def in_parallel(work: Callable[[T], Awaitable[None]], items: Iterable[T], most: int) -> None:
    """`items` is read as places come free. An error ends the other work before it is raised."""
    queue = iter(items)

    async def work_through() -> None:
        for item in queue:
            await work(item)

    workers = [asyncio.create_task(work_through()) for _ in range(most)]
    try:
        await asyncio.gather(*workers)
    finally:
        for worker in workers:
            worker.cancel()
        await asyncio.gather(*workers, return_exceptions=True)
