"""The app's routes, written once for both clients."""

from collections.abc import Iterable
from datetime import date, datetime
from typing import Literal, TypedDict, Unpack

from ._batches import SpendBatch, SpendOf
from ._encoding import account_path, day, query, timestamp
from ._errors import TallyhookError
from ._replies import BookedReply, GivenPassReply, HeldReply, Page
from ._transport import Transport
from .schema import (
    Account,
    Acknowledged,
    AmountRequest,
    Cap,
    CapRequest,
    Checkout,
    CheckoutRequest,
    Destination,
    Entry,
    EntryKind,
    Grant,
    GrantRequest,
    Held,
    Hold,
    HoldRequest,
    PassReply,
    PassRequest,
    Plans,
    Portal,
    PortalRequest,
    Recharge,
    RechargeRequest,
    RevokeRequest,
    SpendRequest,
    Usage,
)


class EntryFilters(TypedDict, total=False):
    """The filters of `list_entries`."""

    balance: str | None
    kind: EntryKind | None
    since: datetime | str | None
    until: datetime | str | None


class Routes:
    """Where a method takes an `idempotency_key`, it acts once for that key, however often your own code runs."""

    def __init__(self, transport: Transport) -> None:
        self._transport = transport

    async def get_account(self, account: str) -> Account:
        """Reads the plan, features, limits and credits. An account that has never been seen is on the free plan."""
        return await self._transport.send(Account, "GET", account_path(account))

    async def delete_account(self, account: str) -> None:
        """Erases what is personal and keeps the amounts. It is final, and is refused while a subscription is live."""
        await self._transport.send(Acknowledged, "DELETE", account_path(account))

    async def spend(
        self, account: str, *, idempotency_key: str | None = None, **request: Unpack[SpendRequest]
    ) -> BookedReply:
        """Takes all of the amount or nothing. Raises `InsufficientCreditsError` or `CapReachedError`."""
        return await self._transport.send_keyed(BookedReply, account_path(account, "spends"), request, idempotency_key)

    async def spend_many(self, spends: Iterable[SpendOf]) -> list[BookedReply | TallyhookError]:
        """Sends any number of spends, 100 to a request. Each result is what `spend` would return, or raise."""
        return await SpendBatch(self._transport, spends).send()

    async def refund_spend(
        self, account: str, entry: str, *, idempotency_key: str | None = None, **request: Unpack[AmountRequest]
    ) -> BookedReply:
        """Gives back a spend, or the entry of a captured hold. Without an `amount`, all that is left of it."""
        path = account_path(account, "spends", entry, "refund")
        return await self._transport.send_keyed(BookedReply, path, request, idempotency_key)

    async def grant(
        self, account: str, *, idempotency_key: str | None = None, **request: Unpack[GrantRequest]
    ) -> BookedReply:
        """Adds credits, by default as a bonus."""
        return await self._transport.send_keyed(BookedReply, account_path(account, "grants"), request, idempotency_key)

    async def revoke_grant(
        self, account: str, entry: str, *, idempotency_key: str | None = None, **request: Unpack[RevokeRequest]
    ) -> BookedReply:
        """Takes back a grant of yours, an operator's or an import's. Without an `amount`, all that is left of it."""
        path = account_path(account, "grants", entry, "revoke")
        return await self._transport.send_keyed(BookedReply, path, request, idempotency_key)

    async def hold(
        self, account: str, *, idempotency_key: str | None = None, **request: Unpack[HoldRequest]
    ) -> HeldReply:
        """Sets credits aside until they are captured or released, or the hold expires. Raises as `spend` does."""
        return await self._transport.send_keyed(HeldReply, account_path(account, "holds"), request, idempotency_key)

    async def get_hold(self, account: str, hold: str) -> Hold:
        """Reads a hold, whether it is open or has ended."""
        return await self._transport.send(Hold, "GET", account_path(account, "holds", hold))

    async def capture_hold(self, account: str, hold: str, **request: Unpack[AmountRequest]) -> Held:
        """Spends the real cost and returns the rest. What the account cannot cover is the hold's `shortfall`."""
        return await self._transport.send(Held, "POST", account_path(account, "holds", hold, "capture"), request)

    async def release_hold(self, account: str, hold: str) -> Held:
        """Returns all of the held credits."""
        return await self._transport.send(Held, "POST", account_path(account, "holds", hold, "release"))

    async def list_entries(
        self,
        account: str,
        *,
        balance: str | None = None,
        kind: EntryKind | None = None,
        since: datetime | str | None = None,
        until: datetime | str | None = None,
        limit: int | None = None,
        cursor: str | None = None,
    ) -> Page[Entry]:
        """Reads a page of the ledger, newest first. `balance="*"` means all balances, and the times are inclusive."""
        filters = query(
            balance=balance, kind=kind, since=timestamp(since), until=timestamp(until), limit=limit, cursor=cursor
        )
        return await self._transport.send(Page[Entry], "GET", account_path(account, "ledger") + filters)

    async def list_grants(
        self, account: str, *, balance: str | None = None, limit: int | None = None, cursor: str | None = None
    ) -> Page[Grant]:
        """Lists the bonuses and purchased credits that have something left, with their expiry."""
        filters = query(balance=balance, limit=limit, cursor=cursor)
        return await self._transport.send(Page[Grant], "GET", account_path(account, "grants") + filters)

    async def get_usage(
        self,
        account: str,
        *,
        balance: str | None = None,
        by: Literal["day", "reason", "spender"] | None = None,
        since: date | str | None = None,
        until: date | str | None = None,
    ) -> Usage:
        """Adds up spends and captures less their refunds. The days are in UTC and inclusive. Default: this month."""
        filters = query(balance=balance, by=by, since=day(since), until=day(until))
        return await self._transport.send(Usage, "GET", account_path(account, "usage") + filters)

    async def set_cap(self, account: str, spender: str, **request: Unpack[CapRequest]) -> Cap:
        """Limits what one of your own ids may spend, or with `*` the whole account. Another `per` resets the count."""
        return await self._transport.send(Cap, "PUT", account_path(account, "caps", spender), request)

    async def delete_cap(self, account: str, spender: str, *, balance: str | None = None) -> None:
        """Removes a cap, if there is one."""
        await self._transport.send(
            Acknowledged, "DELETE", account_path(account, "caps", spender) + query(balance=balance)
        )

    async def list_caps(self, account: str, *, limit: int | None = None, cursor: str | None = None) -> Page[Cap]:
        """Lists the caps of all balances, with what each has counted in the current period."""
        return await self._transport.send(
            Page[Cap], "GET", account_path(account, "caps") + query(limit=limit, cursor=cursor)
        )

    async def give_pass(
        self, account: str, *, idempotency_key: str | None = None, **request: Unpack[PassRequest]
    ) -> GivenPassReply:
        """Gives a plan without a payment. A trial may be refused with `trial_used` or `already_subscribed`."""
        return await self._transport.send_keyed(
            GivenPassReply, account_path(account, "passes"), request, idempotency_key
        )

    async def end_pass(self, account: str, pass_id: str) -> PassReply:
        """Ends a pass now, and takes what is left of its allowance. No money is refunded."""
        return await self._transport.send(PassReply, "POST", account_path(account, "passes", pass_id, "end"))

    async def set_recharge(self, account: str, balance: str, **request: Unpack[RechargeRequest]) -> Recharge:
        """Has the saved card buy a pack whenever a spend leaves the balance low. It ends a suspension. Stripe only."""
        return await self._transport.send(Recharge, "PUT", account_path(account, "recharges", balance), request)

    async def get_recharge(self, account: str, balance: str) -> Recharge | None:
        """Reads a balance's recharge, or gives None if it has none."""
        try:
            return await self._transport.send(Recharge, "GET", account_path(account, "recharges", balance))
        except TallyhookError as error:
            if error.code == "not_found":
                return None
            raise

    async def delete_recharge(self, account: str, balance: str) -> None:
        """Turns a recharge off. A payment that has been asked for already still grants its pack."""
        await self._transport.send(Acknowledged, "DELETE", account_path(account, "recharges", balance))

    async def list_plans(self, *, fresh: bool = False) -> Plans:
        """Lists what is on sale. `fresh` asks the providers, in place of a copy that may be ten minutes old."""
        return await self._transport.send(Plans, "GET", "/v1/plans" + query(fresh="true" if fresh else None))

    async def open_checkout(self, account: str, **request: Unpack[CheckoutRequest]) -> Destination:
        """Gives the `url` to send the buyer to. A subscriber is sent to change or fix their plan, never to buy two."""
        return await self._transport.send(Destination, "POST", account_path(account, "checkouts"), request)

    async def get_checkout(self, account: str, checkout: str) -> Checkout:
        """Reads a checkout for the success page. `fulfilled` means that the account shows the purchase."""
        return await self._transport.send(Checkout, "GET", account_path(account, "checkouts", checkout))

    async def open_portal(self, account: str, **request: Unpack[PortalRequest]) -> Portal:
        """Gives the provider's page for cards, invoices and canceling."""
        return await self._transport.send(Portal, "POST", account_path(account, "portal"), request)

    async def cancel_subscription(self, account: str, subscription: str) -> Account:
        """Cancels at the end of the period, also while a change is scheduled."""
        return await self._transport.send(
            Account, "POST", account_path(account, "subscriptions", subscription, "cancel")
        )

    async def resume_subscription(self, account: str, subscription: str) -> Account:
        """Undoes a cancellation and any scheduled change. It is refused with `subscription_ended` if it is too late."""
        return await self._transport.send(
            Account, "POST", account_path(account, "subscriptions", subscription, "resume")
        )
