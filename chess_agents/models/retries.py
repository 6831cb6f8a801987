"""The one retry policy: exponential backoff with jitter, and Retry-After."""

import random
import time
from collections.abc import Awaitable, Callable
from typing import TypeVar

from tenacity import AsyncRetrying, RetryCallState, retry_if_exception

from chess_agents.models.faults import Fault

# A Retry-After up to this long is waited out even past the patience.
GRANTED_RETRY_AFTER = 120.0
_FIRST_BACKOFF = 0.5
_LONGEST_BACKOFF = 60.0

T = TypeVar("T")


async def with_retries(
    attempt: Callable[[], Awaitable[T]],
    patience: Callable[[], float],
    before_waiting: Callable[[Fault, float], Awaitable[None]],
) -> T:
    """Try until `patience()` seconds have passed since the first failure, or a fault is final."""
    first_failure: float | None = None

    def time_left() -> float:
        nonlocal first_failure
        first_failure = first_failure or time.monotonic()
        return patience() - (time.monotonic() - first_failure)

    def backoff(state: RetryCallState) -> float:
        longest = min(_FIRST_BACKOFF * 2 ** min(state.attempt_number - 1, 10), _LONGEST_BACKOFF)
        jittered = min(random.uniform(longest / 2, longest), time_left())
        return max(jittered, _fault_in(state).retry_after or 0)

    def gives_up(state: RetryCallState) -> bool:
        left = time_left()
        return left <= 0 or state.upcoming_sleep > max(left, GRANTED_RETRY_AFTER)

    async def announce(state: RetryCallState) -> None:
        await before_waiting(_fault_in(state), state.upcoming_sleep)

    async def call() -> T:
        return await attempt()

    retrying = AsyncRetrying(
        retry=retry_if_exception(lambda error: isinstance(error, Fault) and error.may_pass),
        wait=backoff,
        stop=gives_up,
        before_sleep=announce,
        reraise=True,
    )
    return await retrying(call)


def _fault_in(state: RetryCallState) -> Fault:
    fault = state.outcome.exception() if state.outcome else None
    assert isinstance(fault, Fault)
    return fault
