"""Checks the Standard Webhooks signature of a notification."""

import base64
import hmac
import json
import re
import time
from collections.abc import Iterable
from typing import Literal, Protocol, TypeAlias, TypedDict, cast

from ._errors import NotificationError
from .schema import AccountUpdate, BalanceLowData, RechargeFailedData, Timestamp

TOLERANCE_SECONDS = 300


class AccountUpdated(TypedDict):
    type: Literal["account.updated"]
    timestamp: Timestamp
    data: AccountUpdate


class BalanceLow(TypedDict):
    type: Literal["balance.low"]
    timestamp: Timestamp
    data: BalanceLowData


class RechargeFailed(TypedDict):
    type: Literal["recharge.failed"]
    timestamp: Timestamp
    data: RechargeFailedData


Notification: TypeAlias = AccountUpdated | BalanceLow | RechargeFailed
"""Comparing `type` gives `data` its fields. Expect new types."""


class Headers(Protocol):
    """A dict, or the headers of a request in Django, Flask or Starlette."""

    def items(self) -> Iterable[tuple[str, str]]: ...


def _decode(text: str) -> bytes:
    """Gives no bytes for text that is not base64. The padding is optional."""
    unpadded = text.rstrip("=")
    try:
        return base64.b64decode(unpadded + "=" * (-len(unpadded) % 4), validate=True)
    except ValueError:
        return b""


def _keys_of(secrets: str) -> list[bytes]:
    keys = [_decode(secret.strip().removeprefix("whsec_")) for secret in (secrets or "").split(",") if secret.strip()]
    if not keys or not all(keys):
        raise ValueError("the secret must be NOTIFY_SECRET: whsec_ and then base64")
    return keys


def _header(headers: Headers, wanted: str) -> str:
    for name, value in headers.items():
        if name.lower() == wanted and value:
            return value
    raise NotificationError(f"the {wanted} header is missing")


def verify_notification(body: bytes, headers: Headers, secret: str) -> Notification:
    """Reads a request to NOTIFY_URL, or raises `NotificationError`.

    `body` is the request's raw bytes. `secret` is NOTIFY_SECRET, or several with commas between them.
    """
    keys = _keys_of(secret)
    if not isinstance(body, bytes | bytearray):
        raise TypeError("`body` must be the request's raw bytes, because the signature covers those")
    message_id, timestamp = _header(headers, "webhook-id"), _header(headers, "webhook-timestamp")
    signatures = [_decode(item[3:]) for item in _header(headers, "webhook-signature").split() if item.startswith("v1,")]
    if not re.fullmatch(r"[0-9]+", timestamp) or abs(time.time() - float(timestamp)) > TOLERANCE_SECONDS:
        raise NotificationError(f"the signature's time is not within {TOLERANCE_SECONDS} seconds of ours")

    signed = f"{message_id}.{timestamp}.".encode(errors="replace") + body
    for key in keys:
        expected = hmac.digest(key, signed, "sha256")
        if any(hmac.compare_digest(expected, signature) for signature in signatures):
            return cast(Notification, json.loads(body))
    raise NotificationError("no signature matches the secret")
