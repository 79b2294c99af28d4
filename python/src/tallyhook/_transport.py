"""Sends a request until it has an answer that trying again would not change."""

import random
import re
import time
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from typing import Any, TypeVar, cast

import httpx

from ._encoding import header_value, json_bytes, key_or_random
from ._errors import TallyhookError, error_of
from ._io import AsyncIO, BlockingIO

Reply = TypeVar("Reply")

DEFAULT_RETRIES = 3
DEFAULT_TIMEOUT_SECONDS = 30.0
FIRST_WAIT_SECONDS = 0.2
# A server that asks for a longer wait is not waited for, since somebody is usually waiting for us.
LONGEST_WAIT_SECONDS = 10.0


@dataclass
class Answer:
    body: Any
    replayed: bool


@dataclass
class Failure:
    error: TallyhookError
    is_temporary: bool
    retry_after: str = ""


def _seconds_asked_for(retry_after: str) -> float:
    """`Retry-After` is a number of seconds, or a date. One that cannot be read asks for nothing."""
    if re.fullmatch(r"[0-9]+", retry_after):
        return float(retry_after)
    date = parsedate_tz(retry_after)
    try:
        return mktime_tz(date) - time.time() if date else 0
    except (OverflowError, ValueError):
        return 0


def wait_before(retry: int, retry_after: str = "") -> float:
    backoff = min(FIRST_WAIT_SECONDS * 2.0 ** min(retry, 16), LONGEST_WAIT_SECONDS) * (1 - random.random() / 2)
    return max(backoff, _seconds_asked_for(retry_after))


def _json_object(response: httpx.Response) -> Any:
    try:
        body = response.json()
    except ValueError:
        return None
    return body if isinstance(body, dict) else None


def _outcome_of(response: httpx.Response, idempotency_key: str | None) -> Answer | Failure:
    status, headers, body = response.status_code, response.headers, _json_object(response)
    if status == 200 and body is not None:
        return Answer(body, replayed=headers.get("idempotent-replayed") == "true")
    retry_after = headers.get("retry-after", "")
    if body and body.get("code") and headers.get("content-type", "").startswith("application/problem+json"):
        return Failure(error_of(body, status, idempotency_key), body["code"] == "unavailable", retry_after)
    error = TallyhookError("unexpected_reply", f"a {status} came, but not from Tallyhook", status, idempotency_key)
    return Failure(error, status in (408, 429) or status >= 500, retry_after)


class Transport:
    def __init__(self, io: AsyncIO | BlockingIO, url: str, api_key: str, retries: int, timeout: float) -> None:
        if not isinstance(url, str) or not re.match(r"https?://[^/]", url.strip(), re.IGNORECASE):
            raise ValueError("`url` must start with https:// or http://")
        if not isinstance(api_key, str):
            raise TypeError("`api_key` must be a string")
        if not isinstance(retries, int) or retries < 0:
            raise ValueError("`retries` must be a whole number from 0")
        self.io = io
        self.retries = retries
        self._base = url.strip().rstrip("/")
        self._authorization = f"Bearer {header_value('api_key', api_key.strip())}"
        self._timeout = timeout

    async def send(self, reply: type[Reply], method: str, path: str, body: object = None) -> Reply:
        """Calls a route that is safe to repeat by its nature. `reply` only tells the type checker what comes back."""
        return cast(Reply, (await self._retry(method, path, body, None)).body)

    async def send_keyed(self, reply: type[Reply], path: str, body: object, idempotency_key: str | None) -> Reply:
        """Calls a route that its idempotency key makes safe to repeat."""
        answer = await self._retry("POST", path, body, key_or_random(idempotency_key))
        return cast(Reply, {**answer.body, "replayed": answer.replayed})

    async def _retry(self, method: str, path: str, body: object, idempotency_key: str | None) -> Answer:
        content = None if body is None else json_bytes(body)
        retry = 0
        while isinstance(outcome := await self._try(method, path, content, idempotency_key), Failure):
            wait = wait_before(retry, outcome.retry_after)
            if not outcome.is_temporary or retry >= self.retries or wait > LONGEST_WAIT_SECONDS:
                raise outcome.error
            await self.io.sleep(wait)
            retry += 1
        return outcome

    async def _try(self, method: str, path: str, content: bytes | None, key: str | None) -> Answer | Failure:
        headers = {"authorization": self._authorization}
        if content is not None:
            headers["content-type"] = "application/json"
        if key is not None:
            headers["idempotency-key"] = key
        try:
            # A redirect would turn a POST into a GET.
            response = await self.io.request(
                method,
                self._base + path,
                headers=headers,
                content=content,
                timeout=self._timeout,
                follow_redirects=False,
            )
        except httpx.RequestError as cause:
            error = TallyhookError("unreachable", f"Tallyhook did not answer: {cause!r}", idempotency_key=key)
            error.__cause__ = cause
            return Failure(error, is_temporary=True)
        return _outcome_of(response, key)
