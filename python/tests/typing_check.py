"""Only mypy reads this. It fails if a type is lost, or if a mistake below is no longer an error."""

from typing import assert_type

from tallyhook import AsyncTallyhook, BookedReply, Tallyhook, TallyhookError, verify_notification
from tallyhook.schema import Account, Entry


def sync_client(billing: Tallyhook) -> None:
    assert_type(billing.get_account("ada"), Account)
    assert_type(billing.spend("ada", amount=1, idempotency_key="job"), BookedReply)
    assert_type(billing.spend_many([{"account": "ada", "amount": 1}]), list[BookedReply | TallyhookError])
    assert_type(billing.list_entries("ada")["data"], list[Entry])
    with billing.holding("ada", amount=5) as work:
        assert_type(work.credits["available"], int)
    billing.spend("ada", amount="1")  # type: ignore[arg-type]
    billing.spend("ada", amount=1, resaon="export")  # type: ignore[call-arg]
    billing.open_checkout("ada", price="price_1")  # type: ignore[call-arg]


async def async_client(billing: AsyncTallyhook) -> None:
    assert_type(await billing.get_account("ada"), Account)
    async for entry in billing.entries("ada", kind="spend"):
        assert_type(entry, Entry)
    await billing.set_cap("ada", "*", amount=1, per="year")  # type: ignore[arg-type]


def notifications(body: bytes, headers: dict[str, str]) -> None:
    notification = verify_notification(body, headers, "whsec_AA")
    if notification["type"] == "balance.low":
        assert_type(notification["data"]["threshold"], int)
