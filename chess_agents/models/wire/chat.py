"""OpenAI's Chat Completions, and the servers that imitate it."""

import re
from collections.abc import Sequence
from typing import Any

from chess_agents.game.events import Usage
from chess_agents.game.messages import Message
from chess_agents.models.faults import Fault, classify
from chess_agents.models.wire.base import (
    Json,
    Request,
    Wire,
    is_blank,
    paragraphs,
    present,
    tokens,
    tool_call,
    valid_arguments,
    valid_name,
)

# DeepSeek, vLLM and Ollama, OpenRouter, Gemini.
_FIELDS_TO_RETURN = ("reasoning_content", "reasoning", "reasoning_details", "extra_content")
_INLINE_THINKING = re.compile(r"\s*<(think|thought)>(.*?)(?:</\1>|\Z)\s*", re.DOTALL)
# Gemini's stand-in for the signature of a call that it did not make.
_NO_SIGNATURE = {"google": {"thought_signature": "skip_thought_signature_validator"}}


class ChatWire(Wire):
    api = "chat"
    path = "/chat/completions"

    def encode_messages(self, messages: Sequence[Message]) -> Json:
        encoded: list[Json] = []
        for message in messages:
            if is_blank(message):
                continue
            if message.role == "tool":
                result = {"tool_call_id": message.tool_call_id, "content": message.content}
                encoded.append({"role": "tool", **result})
            elif message.role == "assistant":
                encoded.append(self._assistant(message))
            elif encoded and encoded[-1]["role"] == message.role:
                # Many chat templates insist that the roles alternate.
                encoded[-1]["content"] += "\n\n" + message.content
            else:
                encoded.append({"role": message.role, "content": message.content})
        return {"messages": encoded}

    def _assistant(self, message: Message) -> Json:
        kept = self._kept(message)
        encoded: Json = {"role": "assistant", **kept.get("fields", {})}
        encoded["content"] = message.content if message.content.strip() else None
        if not message.tool_calls:
            return encoded
        encoded["tool_calls"] = [
            {
                "id": call.id,
                "type": "function",
                "function": {"name": valid_name(call.name), "arguments": valid_arguments(call)},
            }
            for call in message.tool_calls
        ]
        for call, extra in zip(encoded["tool_calls"], kept.get("calls", ()), strict=False):
            call.update(present({"extra_content": extra}))
        if not kept and self.connection.provider == "gemini":
            encoded["tool_calls"][0]["extra_content"] = _NO_SIGNATURE
        if self._is_deepseek:
            encoded.setdefault("reasoning_content", "")
        return encoded

    @property
    def _is_deepseek(self) -> bool:
        return "//api.deepseek.com" in (self.connection.base_url or "")

    def _options(self, request: Request) -> Json:
        connection, provider = self.connection, self.connection.provider
        has_only_old_name = provider == "ollama" or self._is_deepseek
        options: Json = {
            "max_tokens" if has_only_old_name else "max_completion_tokens": (
                connection.max_output_tokens
            ),
            "tools": list(request.tools) or None,
            "seed": request.seed if provider == "local" else None,
            "grammar": request.grammar,
        }
        if request.schema:
            schema = {"name": "reply", "strict": True, "schema": request.schema}
            options["response_format"] = {"type": "json_schema", "json_schema": schema}
        effort, budget = connection.reasoning_effort, connection.thinking_budget
        if provider == "openrouter":
            options["reasoning"] = present({"effort": effort, "max_tokens": budget}) or None
        elif budget is not None:
            thinking = {"thinking_budget": budget, "include_thoughts": budget > 0}
            options["extra_body"] = {"google": {"thinking_config": thinking}}
        else:
            options["reasoning_effort"] = effort
        return options

    def decode(self, body: Json) -> tuple[Message, str | None]:
        if not body.get("choices"):
            raise Fault("passing", "a response with no choices")
        choice = body["choices"][0]
        finish_reason = choice.get("finish_reason")
        if choice.get("error") or finish_reason in ("error", "insufficient_system_resource"):
            raise classify(200, choice.get("error") or finish_reason, {})
        reply = choice["message"]
        calls = reply.get("tool_calls") or []
        fields = present({name: reply.get(name) for name in _FIELDS_TO_RETURN})
        extras = [call.get("extra_content") for call in calls]
        content, thinking = _text_of(reply.get("content") or reply.get("refusal")), None
        if inline := _INLINE_THINKING.match(content):
            content, thinking = content[inline.end() :], inline[2].strip()
        details = (part.get("text") or part.get("summary") for part in _details(reply))
        reasoning = reply.get("reasoning_content") or reply.get("reasoning") or paragraphs(details)
        message = Message(
            "assistant",
            content,
            tuple(
                tool_call(call.get("id"), function.get("name"), function.get("arguments"))
                for call in calls
                for function in [call.get("function") or {}]
            ),
            reasoning=paragraphs([reasoning, thinking]) or None,
            cut_off=finish_reason == "length",
            provider_data=self._to_keep(fields=fields, calls=extras)
            if fields or any(extras) or self.connection.provider == "gemini"
            else None,
        )
        return message, finish_reason

    def usage(self, usage: Json) -> Usage:
        prompt, output = tokens(usage, "prompt_tokens"), tokens(usage, "completion_tokens")
        reasoning = tokens(usage, "completion_tokens_details", "reasoning_tokens")
        total = tokens(usage, "total_tokens") or 0
        if prompt is not None and output is not None and total > prompt + output:
            # Gemini bills its thinking as output but counts it only in the total.
            reasoning, output = reasoning or total - prompt - output, total - prompt
        cached = tokens(usage, "prompt_tokens_details", "cached_tokens")
        return Usage(
            input_tokens=prompt,
            cached_tokens=tokens(usage, "prompt_cache_hit_tokens") if cached is None else cached,
            cache_write_tokens=tokens(usage, "prompt_tokens_details", "cache_write_tokens"),
            output_tokens=output,
            reasoning_tokens=reasoning,
        )


def _details(reply: Json) -> list[Json]:
    return [part for part in reply.get("reasoning_details") or () if isinstance(part, dict)]


def _text_of(content: Any) -> str:
    if isinstance(content, list):
        return paragraphs(part.get("text") if isinstance(part, dict) else part for part in content)
    return "" if content is None else str(content)
