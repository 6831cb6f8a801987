"""The gate that every request passes: open until a cap is reached or the run is stopped."""

from dataclasses import dataclass

from chess_agents.errors import RunStopped
from chess_agents.game.events import Attempt


@dataclass
class Budget:
    max_cost_usd: float | None = None
    max_tokens: int | None = None
    # Known spending, earlier runs included.
    cost_usd: float = 0.0
    tokens: int = 0
    in_flight: int = 0
    closed: str | None = None

    def check(self) -> None:
        """Raise unless another request may be sent."""
        self.check_open()
        # Rounded, so that a sum of floats just short of the cap counts as having reached it.
        if self.max_cost_usd is not None and round(self.cost_usd, 10) >= self.max_cost_usd:
            raise RunStopped(
                f"The budget of ${self.max_cost_usd:g} is spent. Raise max_cost_usd to go on."
            )
        if self.max_tokens is not None and self.tokens >= self.max_tokens:
            raise RunStopped(
                f"The budget of {self.max_tokens:,} tokens is spent. Raise max_tokens to go on."
            )

    def check_open(self) -> None:
        if self.closed:
            raise RunStopped(self.closed)

    def charge(self, attempt: Attempt) -> None:
        self.cost_usd += attempt.cost_usd or 0
        self.tokens += (attempt.usage.input_tokens or 0) + (attempt.usage.output_tokens or 0)

    def cap_defeated_by(self, attempt: Attempt) -> str | None:
        """The cap that cannot be kept with an answer like this one."""
        if self.max_cost_usd is not None and attempt.cost_usd is None:
            return "max_cost_usd"
        counts = (attempt.usage.input_tokens, attempt.usage.output_tokens)
        return "max_tokens" if self.max_tokens is not None and None in counts else None
