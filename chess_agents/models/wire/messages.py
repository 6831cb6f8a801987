"""Anthropic's Messages API."""

from collections.abc import Sequence

from chess_agents.game.events import Usage
from chess_agents.game.messages import Message
from chess_agents.models.wire.base import (
    Json,
    Request,
    Wire,
    is_blank,
    merged,
    paragraphs,
    present,
    tokens,
    tool_call,
    valid_name,
)

# This API requires a limit. Any thinking budget comes on top of it.
_DEFAULT_OUTPUT_TOKENS = 8192
_THINKING = ("thinking", "redacted_thinking")


class MessagesWire(Wire):
    api = "messages"
    path = "/v1/messages"

    def encode_messages(self, messages: Sequence[Message]) -> Json:
        turns: list[Json] = []
        for message in messages:
            if message.role == "system" or is_blank(message):
                continue
            role = "assistant" if message.role == "assistant" else "user"
            if not turns or turns[-1]["role"] != role:
                turns.append({"role": role, "content": []})
            turns[-1]["content"] += self._blocks(message)
        body: Json = {"messages": turns}
        if system := paragraphs(m.content for m in messages if m.role == "system"):
            body["system"] = [{"type": "text", "text": system}]
        if self.connection.prompt_cache:
            # One mark for what every turn shares, and one for the thread so far.
            for blocks in (body.get("system"), turns and turns[-1]["content"]):
                if blocks:
                    blocks[-1] = blocks[-1] | {"cache_control": {"type": "ephemeral"}}
        return body

    def _blocks(self, message: Message) -> list[Json]:
        if message.role == "tool":
            call_id = valid_name(message.tool_call_id or "")
            return [{"type": "tool_result", "tool_use_id": call_id, "content": message.content}]
        calls: list[Json] = [
            {
                "type": "tool_use",
                "id": valid_name(call.id),
                "name": valid_name(call.name),
                "input": call.parsed_arguments() or {},
            }
            for call in message.tool_calls
        ]
        if kept := self._kept(message).get("content"):
            blocks = [calls.pop(0) if b["type"] == "tool_use" and calls else b for b in kept]
        else:
            blocks = [{"type": "text", "text": message.content}, *calls]
        blocks = [block for block in blocks if block["type"] != "text" or block["text"].strip()]
        # A message may not end in thinking, as a cut-off one can.
        while blocks and blocks[-1]["type"] in _THINKING:
            blocks.pop()
        return blocks

    def _options(self, request: Request) -> Json:
        connection, budget = self.connection, self.connection.thinking_budget
        options: Json = {
            "max_tokens": connection.max_output_tokens or _DEFAULT_OUTPUT_TOKENS + (budget or 0),
            "tools": [
                {
                    "name": tool["function"]["name"],
                    "description": tool["function"]["description"],
                    "input_schema": tool["function"]["parameters"],
                }
                for tool in request.tools
            ]
            or None,
        }
        if effort := connection.reasoning_effort:
            options |= {"thinking": {"type": "adaptive"}, "output_config": {"effort": effort}}
        if budget is not None:
            enabled = {"type": "enabled", "budget_tokens": budget}
            options["thinking"] = enabled if budget else {"type": "disabled"}
        if request.schema:
            schema = {"type": "json_schema", "schema": request.schema}
            options = merged(options, {"output_config": {"format": schema}})
        return options

    def decode(self, body: Json) -> tuple[Message, str | None]:
        blocks, stop_reason = body["content"], body.get("stop_reason")
        has_thinking = any(block["type"] in _THINKING for block in blocks)
        message = Message(
            "assistant",
            paragraphs(block["text"] for block in blocks if block["type"] == "text"),
            tuple(
                tool_call(block.get("id"), block.get("name"), block.get("input"))
                for block in blocks
                if block["type"] == "tool_use"
            ),
            reasoning=paragraphs(block.get("thinking") for block in blocks) or None,
            cut_off=stop_reason in ("max_tokens", "model_context_window_exceeded"),
            provider_data=self._to_keep(content=list(map(present, blocks)))
            if has_thinking
            else None,
        )
        return message, stop_reason

    def usage(self, usage: Json) -> Usage:
        fresh = tokens(usage, "input_tokens")
        read = tokens(usage, "cache_read_input_tokens")
        written = tokens(usage, "cache_creation_input_tokens")
        return Usage(
            input_tokens=None if fresh is None else fresh + (read or 0) + (written or 0),
            cached_tokens=read,
            cache_write_tokens=written,
            output_tokens=tokens(usage, "output_tokens"),
            reasoning_tokens=tokens(usage, "output_tokens_details", "thinking_tokens"),
        )
