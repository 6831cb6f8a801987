"""Asking one model: what each request costs, how long to keep trying, and what is final."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace

from chess_agents.errors import Stop
from chess_agents.game.events import Attempt, Usage
from chess_agents.game.messages import Message
from chess_agents.models.budget import Budget
from chess_agents.models.endpoints import Endpoint
from chess_agents.models.faults import ContextFull, Fault, Outage, classify
from chess_agents.models.prices import Pricing
from chess_agents.models.retries import GRANTED_RETRY_AFTER, with_retries
from chess_agents.models.throttle import Throttle
from chess_agents.models.transport import Transport
from chess_agents.models.wire import WIRES
from chess_agents.models.wire.base import Json, Request
from chess_agents.settings.connection import Connection

_TIMEOUT = 600.0
_SHORT_PATIENCE = 20.0
_LONG_PATIENCE = 900.0
_GIVE_UPS_UNTIL_DOWN = 3
_FALLBACK_SECONDS = 60.0


@dataclass(frozen=True, slots=True)
class Answer:
    message: Message
    attempt: Attempt


@dataclass(frozen=True, slots=True)
class Wait:
    reason: str
    seconds: float


# Hears of each failed request and each wait as it happens.
Observer = Callable[[Attempt | Wait], Awaitable[None]]


class Model:
    """One player's model, shared by all of that player's games."""

    def __init__(
        self,
        connection: Connection,
        endpoint: Endpoint,
        transport: Transport,
        throttle: Throttle,
        budget: Budget,
        label: str,
    ) -> None:
        self.connection = connection
        self.wire = WIRES[endpoint.api](connection)
        self.pricing = Pricing(connection)
        self.fallback: Model | None = None
        # Why no further request is sent in this run.
        self.halted: str | None = None
        self._endpoint = endpoint
        self._transport = transport
        self._throttle = throttle
        self._budget = budget
        self._label = label
        self._last_answer_at: float | None = None
        self._give_ups = 0
        self._skipped_until = 0.0

    async def ask(self, request: Request, observer: Observer) -> Answer:
        """The model's answer, or a Stop. The caller saves the answer before awaiting more."""
        if not self.fallback:
            return await self._ask_patiently(request, observer)
        if time.monotonic() >= self._skipped_until:
            try:
                return await self._ask_patiently(request, observer)
            except Outage:
                self._skipped_until = time.monotonic() + _FALLBACK_SECONDS

        async def observe_fallback(news: Attempt | Wait) -> None:
            await observer(replace(news, fallback=True) if isinstance(news, Attempt) else news)

        answer = await self.fallback.ask(request, observe_fallback)
        return Answer(answer.message, replace(answer.attempt, fallback=True))

    async def _ask_patiently(self, request: Request, observer: Observer) -> Answer:
        options = self.wire.encode_options(request)
        body = options | self.wire.encode_messages(request.messages)

        async def before_waiting(fault: Fault, seconds: float) -> None:
            if fault.kind == "rate_limit":
                self._throttle.pause(seconds)
            await observer(Wait(str(fault), seconds))

        began = time.monotonic()
        try:
            return await with_retries(
                lambda: self._attempt(body, options, observer), self._patience, before_waiting
            )
        except Fault as fault:
            raise self._stop_for(fault, began) from None

    def _patience(self) -> float:
        if self.connection.retry_seconds is not None:
            return self.connection.retry_seconds
        # A provider that has answered will be back; a wrong address or a dead local one will not.
        is_likely_back = self._last_answer_at is not None and not self._endpoint.is_loopback
        return _LONG_PATIENCE if is_likely_back and not self.fallback else _SHORT_PATIENCE

    async def _attempt(self, body: Json, options: Json, observer: Observer) -> Answer:
        self._check_gate()
        response: Json = {}
        async with self._throttle.slot():
            self._check_gate()
            began, timeout = time.monotonic(), self.connection.timeout or _TIMEOUT
            self._budget.in_flight += 1
            try:
                response = await self._transport.post(self.wire.path, body, timeout)
                message, finish_reason = self._decode(response)
            except (Fault, asyncio.CancelledError) as error:
                failure = error
            else:
                attempt = self._account(options, response, began, finish_reason=finish_reason)
                self._last_answer_at, self._give_ups = time.monotonic(), 0
                return Answer(message, attempt)
            finally:
                self._budget.in_flight -= 1
        await observer(self._account(options, response, began, error=str(failure) or "interrupted"))
        raise failure

    def _check_gate(self) -> None:
        if self.halted:
            raise Stop(self.halted)
        self._budget.check()

    def _decode(self, response: Json) -> tuple[Message, str | None]:
        if response.get("error"):
            raise classify(200, response, {})
        try:
            message, finish_reason = self.wire.decode(response)
        except (LookupError, TypeError, AttributeError):
            raise Fault("passing", "a response in a form that this API does not have") from None
        return message, None if finish_reason is None else str(finish_reason)

    def _account(
        self,
        options: Json,
        response: Json,
        began: float,
        *,
        finish_reason: str | None = None,
        error: str | None = None,
    ) -> Attempt:
        usage = self.wire.usage(response["usage"]) if response.get("usage") else Usage()
        if error is None and usage.input_tokens == 0:
            usage = Usage()  # No prompt is empty: the server does not count.
        attempt = Attempt(
            self.connection.model,
            self.wire.api,
            options,
            seconds=round(time.monotonic() - began, 4),
            usage=usage,
            cost_usd=self.pricing.cost(usage),
            finish_reason=finish_reason,
            error=error,
        )
        self._budget.charge(attempt)
        if error is None and (cap := self._budget.cap_defeated_by(attempt)):
            self.halted = (
                f"{self._label}: the server reports no token usage, so {cap} cannot be enforced. "
                f"Remove {cap} to play on."
            )
        return attempt

    def _stop_for(self, fault: Fault, asked_at: float) -> Stop:
        label, url = self._label, self._endpoint.url
        if fault.may_pass:
            reason = f"{label}: gave up on {url} after {fault}."
            if fault.retry_after and fault.retry_after > GRANTED_RETRY_AFTER:
                reason += f" It asks for a wait of {fault.retry_after:.0f} s."
            # One request can be cursed; only silence towards all of them is an outage.
            self._give_ups += (self._last_answer_at or 0) < asked_at
            if self._give_ups >= _GIVE_UPS_UNTIL_DOWN and not self.fallback:
                self.halted = self.halted or reason
            return Outage(reason)
        if fault.kind == "context":
            return ContextFull(f"{label}: the model's context is full ({fault}).")
        if fault.kind == "request":
            return Stop(f"{label}: {url} refused the request ({fault}).")
        variable = self._endpoint.key_variable
        cause = {
            "key": f"the API key in {variable} was refused"
            if variable
            else "the server wants an API key; name its variable in api_key_env (--api-key-env)",
            "credit": "the account has no credit left",
            "model": f"{url} does not know the model {self.connection.model_name!r}",
        }[fault.kind]
        self.halted = self.halted or f"{label}: {cause} ({fault})."
        return Stop(self.halted)
