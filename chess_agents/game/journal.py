"""A game's events on their way out, in batches that are saved whole or not at all."""

from dataclasses import replace

from chess_agents.game.events import Chat, Color, Event, MessageSent, Sink
from chess_agents.game.messages import Message


class Journal:
    def __init__(self, game_id: int, sink: Sink, last_number: int = 0) -> None:
        self._game_id = game_id
        self._sink = sink
        self._batch: list[Event] = []
        self.last_number = last_number

    def add(self, event: Event) -> None:
        self._batch.append(event)

    def add_message(self, ply: int, color: Color, chat: Chat, message: Message) -> Message:
        """Record a message, and return it with its number."""
        self.last_number += 1
        numbered = replace(message, number=self.last_number)
        self.add(MessageSent(ply, color, chat, numbered))
        return numbered

    async def save(self, *events: Event) -> None:
        """Save everything added so far, and these. Call it only where play could resume."""
        batch, self._batch = [*self._batch, *events], []
        if batch:
            await self._sink(self._game_id, batch)

    def discard(self) -> None:
        """Forget a half-done step, which a resumed game does again."""
        self._batch = []
