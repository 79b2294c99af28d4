"""Puts arguments into a request, and refuses those that would arrive as something else."""

import json
import re
import uuid
from datetime import UTC, date, datetime
from urllib.parse import quote, urlencode


def segment(identifier: str) -> str:
    if not isinstance(identifier, str):
        raise TypeError(f"an id must be a string, and this is {identifier!r}")
    if identifier == "":
        raise ValueError("an id must not be empty")
    if identifier in (".", ".."):
        raise ValueError(f'"{identifier}" cannot be an id, because a URL reads it as a folder; give your ids a prefix')
    return quote(identifier, safe="")


def account_path(account: str, *rest: str) -> str:
    return "/v1/accounts/" + "/".join(map(segment, (account, *rest)))


def query(**parameters: str | int | None) -> str:
    """Gives a query string with its `?`, or nothing. Parameters that are None are left out."""
    text = urlencode({name: value for name, value in parameters.items() if value is not None}, quote_via=quote)
    return f"?{text}" if text else ""


def _in_utc(time: datetime) -> datetime:
    if time.utcoffset() is None:
        raise ValueError(f"{time} has no time zone; add one, such as tzinfo=datetime.UTC")
    return time.astimezone(UTC)


def timestamp(time: datetime | str | None) -> str | None:
    return _in_utc(time).isoformat() if isinstance(time, datetime) else time


def day(time: date | str | None) -> str | None:
    """Usage is kept by the day in UTC, so a `datetime` stands for that day."""
    if isinstance(time, datetime):
        time = _in_utc(time).date()
    return time.isoformat() if isinstance(time, date) else time


def header_value(name: str, value: str) -> str:
    """Servers trim a header, and HTTP libraries disagree on how to send what is beyond ASCII."""
    if not isinstance(value, str):
        raise TypeError(f"`{name}` must be a string")
    if not re.fullmatch(r"[!-~]([ -~]*[!-~])?", value):
        raise ValueError(f"`{name}` must be printable ASCII, not empty, and with no space at either end")
    return value


def key_or_random(idempotency_key: str | None) -> str:
    """A random key covers the client's own retries."""
    return str(uuid.uuid4()) if idempotency_key is None else header_value("idempotency_key", idempotency_key)


def json_bytes(body: object) -> bytes:
    """The API's size limits count bytes, so nothing is escaped or padded without need."""
    return json.dumps(body, allow_nan=False, ensure_ascii=False, separators=(",", ":")).encode()
