# Made from docs/openapi.json by `npm run openapi`. Do not edit.

from __future__ import annotations

from typing import Any, Literal, NotRequired, TypeAlias, TypedDict


class Acknowledged(TypedDict):
    """
    The reply of a request that has nothing to tell.
    """

    ok: bool


AlertKind: TypeAlias = Literal[
    "duplicate_subscription",
    "unknown_status",
    "payment_after_end",
    "reversed_with_access",
    "foreign_product",
    "abandoned_checkout_paid",
    "payment_for_deleted_account",
    "broken_account",
    "database_restored",
    "events_backlog",
    "events_failing",
    "dead_event",
    "unmatched_payment",
    "bad_signatures",
    "endpoint_disabled",
    "catch_up_failing",
    "api_version_retiring",
    "cron_stopped",
    "database_size",
    "reconciliation",
    "notifications_failing",
    "internal_error",
    "unpaid_access",
    "early_downgrade",
    "two_accounts_named",
    "unreadable_product",
    "payment_gave_nothing",
    "overage_unpaid",
    "charge_stuck",
    "webhooks_missing",
    "archive_failing",
    "shard_down",
]


Amount: TypeAlias = int
"""
A whole number of credits.
"""


class AmountRequest(TypedDict):
    amount: NotRequired[Amount | None]


BalanceName: TypeAlias = str
"""
The name of a balance: a letter and then up to 23 letters, digits or `_`.
"""


Bucket: TypeAlias = Literal["bonus", "purchased"]


CapPeriod: TypeAlias = Literal["day", "week", "month"]
"""
In UTC. A week starts on Monday.
"""


class CapRequest(TypedDict):
    amount: Amount
    balance: NotRequired[BalanceName | None]
    per: CapPeriod


ChargeFailure: TypeAlias = Literal[
    "declined", "authentication_required", "no_payment_method", "no_customer", "price_unavailable"
]
"""
Why a charge could not be collected.
"""


ChargeKind: TypeAlias = Literal["recharge", "overage"]


ChargeStatus: TypeAlias = Literal["pending", "past_due", "paid", "failed", "canceled"]


CheckStatus: TypeAlias = Literal["ok", "warning", "failed"]


CheckoutKind: TypeAlias = Literal["checkout", "plan_change", "portal", "invoice"]


CheckoutStatus: TypeAlias = Literal[
    "open", "processing", "fulfilled", "failed", "expired", "scheduled", "declined", "unconfirmed", "reactivated"
]


EntryKind: TypeAlias = Literal[
    "allowance",
    "purchase",
    "bonus",
    "spend",
    "spend_refund",
    "hold",
    "hold_return",
    "expiry",
    "payment_reversed",
    "restoration",
    "transfer",
    "revocation",
]


ErrorCode: TypeAlias = Literal[
    "invalid_request",
    "invalid_signature",
    "unauthorized",
    "insufficient_credits",
    "not_found",
    "idempotency_conflict",
    "hold_closed",
    "checkout_open",
    "already_subscribed",
    "no_customer",
    "selection_changed",
    "customer_linked",
    "too_large",
    "provider_error",
    "unavailable",
    "not_configured",
    "internal_error",
    "subscription_ended",
    "cap_reached",
    "trial_used",
    "holds_open",
]


class EventCounts(TypedDict):
    dead: int
    done: int
    failed: int
    ignored: int
    pending: int
    unmatched: int


EventSet: TypeAlias = Literal["stuck", "failing", "unapplied", "unmatched_payments", "undelivered"]


EventStatus: TypeAlias = Literal["pending", "done", "ignored", "unmatched", "failed", "dead"]


class ExportPage(TypedDict):
    rows: list[dict[str, Any]]
    shard: int
    table: str


class ExportRequest(TypedDict):
    cursor: NotRequired[str | None]
    """
    The `next_cursor` of the reply before. Without it an export begins.
    """


class FailureCount(TypedDict):
    count: int
    last_error: str | None
    provider: str
    type: str


FindingKind: TypeAlias = Literal[
    "duplicate_subscription",
    "status_mismatch",
    "customer_mismatch",
    "plan_mismatch",
    "missing_payment",
    "missing_reversal",
    "ledger_mismatch",
]


class ForecastBalance(TypedDict):
    allowance: int
    available: int
    debt: int
    purchased: int
    unlimited: bool


HealthProblemKind: TypeAlias = Literal["alert", "setup", "dead_events", "unmatched_events", "no_webhooks"]


HealthStatus: TypeAlias = Literal["healthy", "warning", "failing"]


HoldStatus: TypeAlias = Literal["open", "captured", "released", "expired"]


Id: TypeAlias = str
"""
From 1 to 200 characters, and no control characters.
"""


class ImportedBalance(TypedDict):
    allowance: Amount
    purchased: Amount


Lifetime: TypeAlias = Literal["lifetime"]


LinkedBy: TypeAlias = Literal["operator", "app", "buyer"]
"""
Who said that a customer belongs to an account.
"""


class LinkedCustomer(TypedDict):
    deleted: bool
    email: str | None
    id: str
    linked_by: LinkedBy
    provider: str


class MergeRequest(TypedDict):
    confirm: NotRequired[str | None]
    """
    The `token` of the preview. Without it nothing is moved.
    """
    into: Id
    """
    The account that receives.
    """


Metadata: TypeAlias = dict[str, Any]
"""
Any JSON object of at most 1 KiB.
"""


class MoneyDifference(TypedDict):
    """
    What was paid or has gone back, in minor units: by the provider's word, and by the records.
    """

    actual: int
    currency: str
    expected: int


class MonthOfCredits(TypedDict):
    """
    One balance of all accounts. The signed changes lead from `opening` to `closing`, which are `available − debt`.
    """

    allowance: int
    balance: str
    bonus: int
    closing: int
    expired: int
    held: int
    """
    What open holds have set aside since the month began.
    """
    imported: int
    opening: int
    purchased: int
    reversed: int
    """
    Refunds and disputes, net of all restorations.
    """
    revoked: int
    transferred: int
    """
    Moves between accounts. It is 0 unless one was under way when a month ended.
    """
    uncovered: int
    """
    Use that no balance paid for. It is no change of the credits.
    """
    used: int
    """
    Spends and captures, less their refunds.
    """


class MoveProgress(TypedDict):
    accounts_left: int
    """
    Those that still live in D1.
    """
    accounts_moved: int
    done: bool
    """
    Every account lives in a shard.
    """


class MovingCredits(TypedDict):
    amount: int
    """
    Debt is below 0.
    """
    balance: str
    resulting: int
    """
    The receiver's `available − debt` afterwards.
    """


class MovingSubscription(TypedDict):
    account_id: str | None
    """
    The account that has it now.
    """
    id: str
    plan: str | None
    """
    Null if the request could not read it.
    """
    provider: str


class OpenEvents(TypedDict):
    dead: int
    failed: int
    pending: int
    unmatched: int


class Overage(TypedDict):
    limit: int
    used: int
    """
    What has been spent past the balance in this window, or is set aside by open holds.
    """


PassDuration: TypeAlias = Lifetime | int
"""
How long a pass lasts: `"lifetime"`, or a number of days.
"""


PassKind: TypeAlias = Literal["purchased", "complimentary", "trial"]


class PlanBalance(TypedDict):
    credits: int
    """
    0 if it is unlimited.
    """
    daily_credits: int
    rollover: int
    unlimited: bool


class PlanTerms(TypedDict):
    """
    What a plan gives, at a quantity of 1.
    """

    balances: dict[str, PlanBalance]
    credits: int
    """
    Those of the default balance.
    """
    features: list[str]
    limits: dict[str, int]
    plan: str
    rank: int
    """
    Of two plans that an account has, the higher names it.
    """


class Portal(TypedDict):
    url: str


class Purchases(TypedDict):
    """
    The customer's one-time payments that other accounts had, and what was left of their credits.
    """

    balances: list[MovingCredits]
    payments: list[str]


class Received(TypedDict):
    received: bool


class RechargeRequest(TypedDict):
    automatic_tax: NotRequired[bool | None]
    """
    Turns Stripe Tax on. It is on anyway if the account's subscription has it.
    """
    below: int
    """
    A spend that leaves less than this starts a recharge.
    """
    max_per_month: int
    """
    The most recharges to pay for in a calendar month, in UTC.
    """
    price: Id
    """
    The Stripe price of a pack that gives this balance.
    """
    quantity: NotRequired[int | None]


RechargeStatus: TypeAlias = Literal["on", "suspended"]


class ReconciliationRequest(TypedDict):
    account_id: NotRequired[Id | None]
    repair: NotRequired[bool | None]
    """
    Without it the run only reports.
    """
    reread_keys: NotRequired[bool | None]
    """
    Payments that gave no credits take their product's keys as they are now. Use it after correcting a key.
    """


class Refund(TypedDict):
    amount: int
    currency: str
    id: str
    refund: int
    """
    That time's share of `amount`, less what has gone back already.
    """


Remedy: TypeAlias = Literal["reconcile", "duplicate", "unmatched", "event"]


RestoreStep: TypeAlias = Literal["check", "clear", "write", "open", "index"]


class Restored(TypedDict):
    done: bool
    """
    False means that there is more to do: send the same again.
    """


class Revenue(TypedDict):
    """
    The subscriptions to one plan in one currency that are active or in grace.
    """

    currency: str
    mrr: int
    """
    Monthly recurring revenue, in minor units.
    """
    plan: str
    subscriptions: int


class RevenueReport(TypedDict):
    data: list[Revenue]


RunStatus: TypeAlias = Literal["running", "done", "failed"]


class Shard(TypedDict):
    bytes: int | None
    """
    Null if it does not answer.
    """
    problem: str | None
    """
    Why its accounts cannot be used.
    """
    shard: int


class Shards(TypedDict):
    move: MoveProgress
    shards: list[Shard]


Source = TypedDict(
    "Source",
    {
        "entry": NotRequired[str | None],
        "event": NotRequired[str | None],
        "hold": NotRequired[str | None],
        "idempotency_key": NotRequired[str | None],
        "pass": NotRequired[str | None],
        "payment": NotRequired[str | None],
        "provider": NotRequired[str | None],
        "subscription": NotRequired[str | None],
        "type": str,
    },
)


Spenders: TypeAlias = list[Id]
"""
Up to 3 of the app's own ids for those who spend, such as a member and an API key.
"""


class Started(TypedDict):
    id: str


SubscriptionStatus: TypeAlias = Literal["pending", "trialing", "active", "grace", "suspended", "paused", "ended"]


Text: TypeAlias = str
"""
At most 200 characters, and no control characters.
"""


Timestamp: TypeAlias = str
"""
A time in RFC 3339, in UTC when Tallyhook writes it.
"""


Tone: TypeAlias = Literal["good", "warn", "bad", "plain"]


class UnreadableProduct(TypedDict):
    """
    A product whose keys need correcting. One in `problems` cannot be sold until then.
    """

    detail: str
    name: str | None
    """
    The product's name.
    """
    price: str | None
    """
    The price that has the key, if the product does not.
    """
    product: str
    provider: str


Url: TypeAlias = str
"""
An absolute http or https URL of at most 2,000 bytes.
"""


class UsageRow(TypedDict):
    key: str | None
    """
    The day, the reason or the spender. Null for none.
    """
    used: int


class AccountSpend(TypedDict):
    account_id: Id
    amount: Amount
    balance: NotRequired[BalanceName | None]
    idempotency_key: Id
    """
    The same key as in the `Idempotency-Key` header of a single spend.
    """
    metadata: NotRequired[Metadata | None]
    reason: NotRequired[Text | None]
    spenders: NotRequired[Spenders | None]


class AccountSummary(TypedDict):
    """
    All but `id`, `plan` and `email` are of the account's subscription, and are null if it has none.
    """

    cancel_at: Timestamp | None
    email: str | None
    grace_until: Timestamp | None
    id: str
    paid_through: Timestamp | None
    plan: str
    provider: str | None
    status: SubscriptionStatus | None
    subscription: str | None


class AuditRecord(TypedDict):
    """
    A write that was made with an admin key.
    """

    account_id: str | None
    actor: str | None
    """
    The name that the key begins with.
    """
    created_at: Timestamp
    id: str
    method: str
    path: str
    status: int | None
    """
    That of the reply. Null if the request did not get as far as one, and may or may not have written.
    """


class Cancellation(TypedDict):
    id: str
    paid_through: Timestamp | None
    payments: list[Refund]
    """
    Those that paid for time which the kept subscription paid for too, or which is still to come.
    """
    plan: str
    provider: str
    refunded_from: Timestamp | None
    refunded_until: Timestamp | None


class Cap(TypedDict):
    amount: int
    balance: str
    per: CapPeriod
    resets_at: Timestamp
    spender: str
    used: int
    """
    In the period that is running. A capture can take it past `amount`.
    """


class Charge(TypedDict):
    balance: str
    created_at: Timestamp
    error: str | None
    """
    What kept the latest try from getting further.
    """
    failure: ChargeFailure | None
    id: str
    invoice: str | None
    """
    Stripe's id of its invoice.
    """
    kind: ChargeKind
    paid_at: Timestamp | None
    price: str
    quantity: int
    status: ChargeStatus


class Check(TypedDict):
    detail: str
    name: str
    status: CheckStatus


class Checkout(TypedDict):
    amount: int | None
    """
    In minor units.
    """
    currency: str | None
    id: str
    price: str | None
    status: CheckoutStatus


class CheckoutRequest(TypedDict):
    allow_promotion_codes: NotRequired[bool | None]
    allow_unlisted: NotRequired[bool | None]
    """
    Lets a price with `unlisted=true` be sold.
    """
    automatic_tax: NotRequired[bool | None]
    """
    Turns Stripe Tax on. Polar always works out the tax.
    """
    cancel_url: NotRequired[Url | None]
    currency: NotRequired[Text | None]
    customer_ip_address: NotRequired[Text | None]
    email: NotRequired[Text | None]
    price: Id
    """
    A Stripe price or a Polar product.
    """
    provider: NotRequired[Text | None]
    quantity: NotRequired[int | None]
    replace: NotRequired[bool | None]
    """
    End an open checkout for another price.
    """
    save_card: NotRequired[bool | None]
    """
    Stripe saves the card that pays for a pack, so that a recharge can use it. A subscription always saves its card.
    """
    success_url: Url
    """
    The buyer returns here with `checkout=<id>` added.
    """
    trial_days: NotRequired[int | None]
    """
    Dropped for an account that has had a trial.
    """
    trial_without_card: NotRequired[bool | None]
    """
    Stripe starts the trial with no card, and cancels at its end unless one has been added. Polar always asks for one.
    """


class CheckoutSummary(TypedDict):
    amount: int | None
    created_at: Timestamp
    currency: str | None
    expires_at: Timestamp | None
    id: str
    price: str | None
    provider: str
    provider_id: str | None
    status: CheckoutStatus


class Credits(TypedDict):
    allowance: int
    available: int
    """
    `allowance + bonus + purchased`. Held credits are in none of them.
    """
    bonus: int
    debt: int
    held: int
    included: int
    """
    What the plans have put into the windows in force, with the carry and the size of the daily allowance.
    """
    overage: Overage | None
    purchased: int
    resets_at: Timestamp | None
    unlimited: bool
    """
    Every spend succeeds, apart from caps, and takes nothing from the balance.
    """


class CreditsReport(TypedDict):
    data: list[MonthOfCredits]
    month: str


class Cron(TypedDict):
    cron: str
    last_ran_at: Timestamp | None


class Day(EventCounts):
    day: str
    """
    A UTC date.
    """


class Destination(TypedDict):
    """
    Where to send the buyer.
    """

    expires_at: Timestamp
    id: str
    kind: CheckoutKind
    url: str


class DiagnosisStep(TypedDict):
    detail: str | None
    state: str
    tone: Tone


class DiagnosisSteps(TypedDict):
    access: DiagnosisStep
    checkout: DiagnosisStep
    grant: DiagnosisStep
    payment: DiagnosisStep
    subscription: DiagnosisStep


class DuplicateRequest(TypedDict):
    confirm: NotRequired[str | None]
    """
    The `token` of the preview. Without it nothing is canceled or refunded.
    """
    keep: Id
    """
    The id of the subscription to keep.
    """


class Entry(TypedDict):
    amount: int
    """
    The signed change of that balance.
    """
    balance: str
    balance_after: int
    """
    `available − debt` of that balance.
    """
    created_at: Timestamp
    effective_at: Timestamp
    id: str
    kind: EntryKind
    metadata: dict[str, Any]
    reason: str | None
    source: Source
    spenders: list[str]
    uncovered: int
    """
    The part of a spend or a hold that the balance did not pay. It is negative when that is given back.
    """


class Event(TypedDict):
    account_id: str | None
    attempts: int
    customer: str | None
    id: str
    ignored_reason: str | None
    last_error: str | None
    object: str | None
    occurred_at: Timestamp
    provider: str
    received_at: Timestamp
    status: EventStatus
    type: str


class EventSelection(TypedDict):
    """
    The filters that list exactly the events which were counted.
    """

    provider: NotRequired[str]
    set: NotRequired[EventSet]
    status: NotRequired[EventStatus]


class Export(TypedDict):
    handovers: list[int] | None
    """
    For each shard, how many handovers have left or reached it. Only the first reply has them, and a restore needs them.
    """
    next_cursor: str | None
    """
    Send it within 20 seconds. It is null once the export is complete.
    """
    pages: list[ExportPage]


class Finding(TypedDict):
    account_id: str | None
    actual: str
    expected: str
    kind: FindingKind
    money: MoneyDifference | None
    object: str
    """
    The provider's id of what is wrong, or the account's.
    """
    repaired: bool


class Forecast(TypedDict):
    """
    The account as it would be.
    """

    balances: dict[str, ForecastBalance]
    """
    `credits`, and each other balance that the plan names or that has something available or owed.
    """
    plan: str


Gap = TypedDict(
    "Gap",
    {
        "from": Timestamp,
        "to": Timestamp,
    },
)


class Grant(TypedDict):
    """
    A bonus, or purchased credits, of which something is left.
    """

    amount: int
    balance: str
    bucket: Bucket
    created_at: Timestamp
    entry: str
    """
    The id of the entry that made it.
    """
    expires_at: Timestamp | None
    reason: str | None
    remaining: int
    revocable: bool
    """
    The app, an operator or an import made it, and no payment.
    """


class GrantRequest(TypedDict):
    amount: Amount
    balance: NotRequired[BalanceName | None]
    bucket: NotRequired[Bucket | None]
    expires_at: NotRequired[Timestamp | None]
    reason: NotRequired[Text | None]


class Hold(TypedDict):
    amount: int
    balance: str
    captured: int
    expires_at: Timestamp
    id: str
    shortfall: int
    """
    What a capture asked for and the account did not have.
    """
    status: HoldStatus


class HoldRequest(TypedDict):
    amount: Amount
    balance: NotRequired[BalanceName | None]
    expires_in: NotRequired[int | None]
    """
    In seconds: 900 if left out, and at most 30 days.
    """
    metadata: NotRequired[Metadata | None]
    reason: NotRequired[Text | None]
    spenders: NotRequired[Spenders | None]


class ImportRequest(TypedDict):
    account_id: Id
    allowance: NotRequired[Amount | None]
    as_of: Timestamp
    """
    When the balances were true.
    """
    balances: NotRequired[dict[str, ImportedBalance]]
    """
    By the name of the balance. One that is not named was empty.
    """
    customer: NotRequired[Id | None]
    dry_run: NotRequired[bool | None]
    provider: NotRequired[Text | None]
    purchased: NotRequired[Amount | None]


class LastWebhook(TypedDict):
    last_event_at: Timestamp | None
    provider: str


class LinkRequest(TypedDict):
    account_id: Id
    customer: Id
    dry_run: NotRequired[bool | None]
    provider: NotRequired[Text | None]
    with_credits: NotRequired[bool | None]
    """
    Also moves the customer's one-time payments, with their passes and what is left of their credits.
    """


class Datum(TypedDict):
    """
    All but `id`, `plan` and `email` are of the account's subscription, and are null if it has none.
    """

    cancel_at: Timestamp | None
    email: str | None
    grace_until: Timestamp | None
    id: str
    paid_through: Timestamp | None
    plan: str
    provider: str | None
    status: SubscriptionStatus | None
    subscription: str | None


class ListAccountSummary(TypedDict):
    """
    Newest first.
    """

    data: list[Datum]
    next: str | None
    """
    The `cursor` of the next page.
    """


class Datum1(TypedDict):
    account_id: str | None
    dismissed: bool
    events: EventSelection | None
    first_seen: Timestamp
    id: str
    kind: AlertKind
    last_seen: Timestamp
    message: str


class ListAlert(TypedDict):
    """
    Newest first.
    """

    data: list[Datum1]
    next: str | None
    """
    The `cursor` of the next page.
    """


class Datum2(TypedDict):
    """
    A write that was made with an admin key.
    """

    account_id: str | None
    actor: str | None
    """
    The name that the key begins with.
    """
    created_at: Timestamp
    id: str
    method: str
    path: str
    status: int | None
    """
    That of the reply. Null if the request did not get as far as one, and may or may not have written.
    """


class ListAuditRecord(TypedDict):
    """
    Newest first.
    """

    data: list[Datum2]
    next: str | None
    """
    The `cursor` of the next page.
    """


class Datum3(TypedDict):
    amount: int
    balance: str
    per: CapPeriod
    resets_at: Timestamp
    spender: str
    used: int
    """
    In the period that is running. A capture can take it past `amount`.
    """


class ListCap(TypedDict):
    """
    Newest first.
    """

    data: list[Datum3]
    next: str | None
    """
    The `cursor` of the next page.
    """


class Datum4(TypedDict):
    amount: int
    """
    The signed change of that balance.
    """
    balance: str
    balance_after: int
    """
    `available − debt` of that balance.
    """
    created_at: Timestamp
    effective_at: Timestamp
    id: str
    kind: EntryKind
    metadata: dict[str, Any]
    reason: str | None
    source: Source
    spenders: list[str]
    uncovered: int
    """
    The part of a spend or a hold that the balance did not pay. It is negative when that is given back.
    """


class ListEntry(TypedDict):
    """
    Newest first.
    """

    data: list[Datum4]
    next: str | None
    """
    The `cursor` of the next page.
    """


class Datum5(TypedDict):
    account_id: str | None
    attempts: int
    customer: str | None
    id: str
    ignored_reason: str | None
    last_error: str | None
    object: str | None
    occurred_at: Timestamp
    provider: str
    received_at: Timestamp
    status: EventStatus
    type: str


class ListEvent(TypedDict):
    """
    Newest first.
    """

    data: list[Datum5]
    next: str | None
    """
    The `cursor` of the next page.
    """


class Datum6(TypedDict):
    """
    A bonus, or purchased credits, of which something is left.
    """

    amount: int
    balance: str
    bucket: Bucket
    created_at: Timestamp
    entry: str
    """
    The id of the entry that made it.
    """
    expires_at: Timestamp | None
    reason: str | None
    remaining: int
    revocable: bool
    """
    The app, an operator or an import made it, and no payment.
    """


class ListGrant(TypedDict):
    """
    Newest first.
    """

    data: list[Datum6]
    next: str | None
    """
    The `cursor` of the next page.
    """


class Datum7(TypedDict):
    account_id: str | None
    amount: int | None
    """
    That of a payment or a checkout, in minor units.
    """
    at: Timestamp | None
    currency: str | None
    email: str | None
    """
    The buyer's address, or else one of the account's.
    """
    event_type: str | None
    id: str
    plan: str | None
    """
    The account's plan.
    """
    provider: str | None
    status: str | None
    """
    That of a checkout or an event, or the provider's for a subscription.
    """
    type: str
    """
    `account`, `customer`, `subscription`, `payment`, `checkout`, `reversal` or `event`.
    """


class ListMatch(TypedDict):
    """
    Newest first.
    """

    data: list[Datum7]
    next: str | None
    """
    The `cursor` of the next page.
    """


class Datum8(TypedDict):
    account_id: str | None
    error: str | None
    finished_at: Timestamp | None
    id: str
    repair: bool
    started_at: Timestamp
    status: RunStatus
    waiting_until: Timestamp | None


class ListRunSummary(TypedDict):
    """
    Newest first.
    """

    data: list[Datum8]
    next: str | None
    """
    The `cursor` of the next page.
    """


class LoggedAttempt(TypedDict):
    ended_at: Timestamp | None
    error_code: str | None
    message: str | None
    number: int
    result: EventStatus | None
    started_at: Timestamp
    worker_version: str | None


class Match(TypedDict):
    account_id: str | None
    amount: int | None
    """
    That of a payment or a checkout, in minor units.
    """
    at: Timestamp | None
    currency: str | None
    email: str | None
    """
    The buyer's address, or else one of the account's.
    """
    event_type: str | None
    id: str
    plan: str | None
    """
    The account's plan.
    """
    provider: str | None
    status: str | None
    """
    That of a checkout or an event, or the provider's for a subscription.
    """
    type: str
    """
    `account`, `customer`, `subscription`, `payment`, `checkout`, `reversal` or `event`.
    """


class Pass(TypedDict):
    """
    A plan without a subscription.
    """

    ends_at: Timestamp | None
    id: str
    kind: PassKind
    plan: str
    starts_at: Timestamp


class PassRequest(TypedDict):
    """
    It has either `price` or `keys`.
    """

    days: NotRequired[int | None]
    """
    It never ends if left out.
    """
    keys: NotRequired[dict[str, Any]]
    """
    Plan keys that include `plan`, for a custom contract.
    """
    price: NotRequired[Id | None]
    provider: NotRequired[Text | None]
    reason: NotRequired[Text | None]
    trial: NotRequired[bool | None]
    """
    Makes it the account's one trial. It needs `days`.
    """


PaymentSummary = TypedDict(
    "PaymentSummary",
    {
        "amount": int,
        "checkout": str | None,
        "currency": str,
        "granted": int,
        "granted_by_balance": dict[str, int],
        "id": str,
        "paid_at": Timestamp,
        "pass": str | None,
        "provider": str,
        "reason": str,
        "reversed": int,
        "subscription": str | None,
        "until": Timestamp,
    },
)


Plan = TypedDict(
    "Plan",
    {
        "amount": int | None,
        "balances": dict[str, PlanBalance],
        "credits": int,
        "currency": str | None,
        "currency_options": dict[str, int | None],
        "description": str | None,
        "features": list[str],
        "interval": str | None,
        "interval_count": int | None,
        "limits": dict[str, int],
        "name": str,
        "pass": PassDuration | None,
        "plan": str,
        "price": str,
        "product": str,
        "provider": str,
        "rank": int,
        "valid_days": int | None,
    },
)


class Plans(TypedDict):
    data: list[Plan]
    fetched_at: Timestamp
    """
    When the providers were asked.
    """
    free: PlanTerms | None
    next: str | None
    """
    Always null: the list is whole.
    """
    problems: list[UnreadableProduct]
    warnings: list[UnreadableProduct]
    """
    Keys that are probably a mistyped plan key, on any product, and plan keys that have no effect.
    """


class PortalRequest(TypedDict):
    provider: NotRequired[Text | None]
    return_url: Url
    subscription: NotRequired[Text | None]


class Problem(TypedDict):
    """
    RFC 9457.
    """

    available: NotRequired[int]
    """
    With `insufficient_credits`.
    """
    code: ErrorCode
    detail: str
    resets_at: NotRequired[Timestamp]
    """
    With `cap_reached`.
    """
    spender: NotRequired[str]
    """
    With `cap_reached`: of the caps that refuse, the spender of the one that resets last.
    """
    status: int
    title: str


class Recharge(TypedDict):
    automatic_tax: bool
    balance: str
    below: int
    last_error: ChargeFailure | None
    max_per_month: int
    price: str
    quantity: int
    status: RechargeStatus
    used_this_month: int
    """
    The recharges that have been paid in this calendar month. Nothing lowers it.
    """


class Replay(TypedDict):
    count: int
    events: list[Event]
    """
    The newest 200, as they were before the replay.
    """
    replayed: bool
    token: str
    """
    To pass as `confirm`.
    """


class ReplayRequest(TypedDict):
    account_id: NotRequired[str | None]
    confirm: NotRequired[str | None]
    """
    The `token` of the listing. Without it nothing is run.
    """
    id: NotRequired[str | None]
    object: NotRequired[str | None]
    """
    The provider's id of the object that the event carries.
    """
    provider: NotRequired[str | None]
    set: NotRequired[EventSet | None]
    since: NotRequired[Timestamp | None]
    status: NotRequired[EventStatus | None]
    type: NotRequired[str | None]
    """
    A whole type, or else words that the type must have.
    """
    until: NotRequired[Timestamp | None]


class Resolution(TypedDict):
    cancel: list[Cancellation]
    done: bool
    """
    False after a confirmation means that there is more to do: send the same again.
    """
    ends_at: Timestamp | None
    keep: str
    paid_through: Timestamp | None
    result: Forecast | None
    token: str
    """
    To pass as `confirm`.
    """
    warnings: list[str]
    """
    The reasons why this choice may leave the buyer with no plan.
    """


class RestoreRequest(TypedDict):
    handovers: NotRequired[int | None]
    """
    The export's count for this shard. `open` needs it, and any step is refused if there have been more since.
    """
    rows: NotRequired[list[dict[str, Any]] | None]
    shard: int
    step: RestoreStep
    table: NotRequired[str | None]
    """
    This and `rows` are those of an export's page, for `check`, `write` and `index`.
    """


class RevokeRequest(TypedDict):
    amount: NotRequired[Amount | None]
    reason: NotRequired[Text | None]


class RunSummary(TypedDict):
    account_id: str | None
    error: str | None
    finished_at: Timestamp | None
    id: str
    repair: bool
    started_at: Timestamp
    status: RunStatus
    waiting_until: Timestamp | None


class ScheduledChange(TypedDict):
    """
    A change of price or quantity that the provider will make later.
    """

    at: Timestamp
    plan: str | None
    """
    Null if the product has no plan keys that can be read.
    """
    price: str
    quantity: int


class Setup(TypedDict):
    checks: list[Check]
    mode: str | None
    """
    `test` or `live`.
    """
    ok: bool
    """
    No check has failed.
    """
    version: str
    """
    That of the Tallyhook release which is running.
    """


class SpendRequest(TypedDict):
    amount: Amount
    balance: NotRequired[BalanceName | None]
    metadata: NotRequired[Metadata | None]
    reason: NotRequired[Text | None]
    spenders: NotRequired[Spenders | None]


class SpendsRequest(TypedDict):
    spends: list[AccountSpend]
    """
    Each is read by itself, so a malformed one fails alone.
    """


class Stats(TypedDict):
    crons: list[Cron]
    database_bytes: int
    days: list[Day]
    """
    Oldest first, by `occurred_at`.
    """
    events: EventCounts
    """
    Over all of `days`.
    """
    failures: list[FailureCount]
    """
    The events that are failed or dead now, however old.
    """
    last_gap: Gap | None
    open: OpenEvents
    """
    The events that are not finished now, however old.
    """


class Subscription(TypedDict):
    cancel_at: Timestamp | None
    currency: str | None
    """
    What it is billed in. Null until the provider has next been heard from.
    """
    current_period_end: Timestamp | None
    current_period_start: Timestamp | None
    grace_until: Timestamp | None
    has_access: bool
    id: str
    interval: str
    interval_count: int
    paid_through: Timestamp | None
    payment_failed_at: Timestamp | None
    plan: str
    price: str
    provider: str
    provider_status: str
    quantity: int
    scheduled_change: ScheduledChange | None
    status: SubscriptionStatus


class Usage(TypedDict):
    data: list[UsageRow]
    """
    The days with use, oldest first, or the 10,000 reasons or spenders that used most.
    """
    total: int
    """
    Each spender counts a spend in full, and this counts it once.
    """


class Verdict(TypedDict):
    """
    The worst problem of any step, or that there is none.
    """

    event: Event | None
    hint: str
    remedies: list[Remedy]
    title: str
    tone: Tone


class Account(TypedDict):
    balances: dict[str, Credits]
    """
    `credits`, and each other balance that the plan names or that has something available, held or owed.
    """
    credits: Credits
    """
    The default balance.
    """
    features: list[str]
    id: str
    limits: dict[str, int]
    next_grant_at: Timestamp | None
    other_subscriptions: list[Subscription]
    passes: list[Pass]
    """
    Those that have not ended, even if they have yet to start.
    """
    plan: str
    subscription: Subscription | None


class AccountUpdate(TypedDict):
    account: Account
    revision: int
    """
    Rises with each change of the account. Drop a notification whose revision is not above the last one seen.
    """


class Alert(TypedDict):
    account_id: str | None
    dismissed: bool
    events: EventSelection | None
    first_seen: Timestamp
    id: str
    kind: AlertKind
    last_seen: Timestamp
    message: str


class BalanceLowData(TypedDict):
    account: Account
    """
    As it is when the notification is sent.
    """
    balance: str
    threshold: int
    """
    In credits.
    """


class Booked(TypedDict):
    credits: Credits
    entry: Entry | None


class CustomerPreview(TypedDict):
    """
    What giving a customer to an account would do.
    """

    email: str | None
    """
    The customer's address at the provider.
    """
    result: Forecast | None
    subscriptions: list[MovingSubscription]
    """
    Those that would come to the account.
    """


class Diagnosis(TypedDict):
    steps: DiagnosisSteps
    verdict: Verdict


class Dossier(TypedDict):
    """
    The newest 100 checkouts, payments and charges, and the newest 20 subscriptions.
    """

    account: Account
    charges: list[Charge]
    checkouts: list[CheckoutSummary]
    customers: list[LinkedCustomer]
    deleted_at: Timestamp | None
    diagnosis: Diagnosis
    duplicate_subscriptions: list[Subscription]
    """
    The subscriptions that charge the account side by side: two or more, or else none.
    """
    merged_into: str | None
    """
    Events that name this account go to that one.
    """
    payments: list[PaymentSummary]
    recharges: list[Recharge]
    seen: bool
    """
    False if nothing at all is stored about the account, as for a mistyped id.
    """
    subscriptions: list[Subscription]


class EventDetail(Event):
    attempt_log: list[LoggedAttempt]
    payload: dict[str, Any]
    """
    Null once it has been erased.
    """


class ForecastRequest(TypedDict):
    """
    It has one of its fields.
    """

    end_pass: NotRequired[Id | None]
    give_pass: NotRequired[PassRequest | None]


class HealthProblem(TypedDict):
    alert: Alert | None
    events: EventSelection | None
    kind: HealthProblemKind
    message: str
    status: HealthStatus


class Held(TypedDict):
    credits: Credits
    hold: Hold


class Imported(TypedDict):
    account: Account
    """
    Afterwards; for a dry run, as it is.
    """
    allowance: int
    """
    What the import adds to the default balance, which is nothing if it had been made already.
    """
    imported: bool
    """
    False for a dry run, and for an import that had been made already.
    """
    preview: CustomerPreview | None
    purchased: int


class Linking(TypedDict):
    events: list[Event]
    """
    The customer's unmatched events, as they were before the link.
    """
    linked: bool
    preview: CustomerPreview | None
    previous_account_id: str | None
    purchases: Purchases | None


class Merge(TypedDict):
    """
    What was still to be moved when the request came.
    """

    balances: list[MovingCredits]
    customers: list[LinkedCustomer]
    done: bool
    """
    False after a confirmation means that there is more to do: send the same again.
    """
    into: str
    passes: list[Pass]
    payments: int
    """
    How many one-time payments there are.
    """
    subscriptions: list[Subscription]
    """
    Those that have not ended. The others move too.
    """
    token: str
    """
    To pass as `confirm`.
    """
    warnings: list[str]


class Notification(TypedDict):
    """
    What `NOTIFY_URL` gets, signed by Standard Webhooks.
    """

    data: AccountUpdate
    timestamp: Timestamp
    type: str
    """
    `account.updated`.
    """


PassReply = TypedDict(
    "PassReply",
    {
        "account": Account,
        "pass": Pass,
    },
)


class RechargeFailedData(TypedDict):
    account: Account
    """
    As it is when the notification is sent.
    """
    balance: str
    reason: ChargeFailure
    """
    The recharge's `last_error`.
    """


class Reconciliation(RunSummary):
    findings: list[Finding]
    """
    At most 5,000.
    """


class Spent(Booked):
    replayed: bool
    """
    The key had been used for the same spend, and `credits` are as they were then.
    """
    status: int


class BalanceLow(TypedDict):
    """
    A spend, a hold or a capture has taken a balance down to its plan's `low_at`.
    """

    data: BalanceLowData
    timestamp: Timestamp
    type: str
    """
    `balance.low`.
    """


class Health(TypedDict):
    problems: list[HealthProblem]
    """
    The worst is first. At most the newest 50 alerts are among them.
    """
    setup: Setup
    status: HealthStatus
    """
    That of the worst problem.
    """
    webhooks: list[LastWebhook]


class RechargeFailed(TypedDict):
    """
    An automatic recharge was declined, or needs the buyer.
    """

    data: RechargeFailedData
    timestamp: Timestamp
    type: str
    """
    `recharge.failed`.
    """


SpendResult: TypeAlias = Spent | Problem
"""
What the single route would have answered. `status` tells which of the two it is.
"""


class SpendResults(TypedDict):
    results: list[SpendResult]
    """
    In the order of `spends`.
    """
