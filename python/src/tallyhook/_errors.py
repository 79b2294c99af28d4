"""The errors that the client raises."""

from typing import Any

from .schema import Hold, Problem


class _PicklableError(Exception):
    """Task queues and process pools pickle errors, which by default fails for an error with arguments of its own."""

    def __reduce__(self) -> tuple[Any, ...]:
        return Exception.__new__, (type(self), *self.args), self.__dict__


class TallyhookError(_PicklableError):
    """A request that was refused, or that failed on every try."""

    def __init__(self, code: str, detail: str, status: int | None = None, idempotency_key: str | None = None) -> None:
        super().__init__(detail)
        self.code = code
        """One of the API's codes, `unreachable` if no reply came, or `unexpected_reply` if another server answered."""
        self.status = status
        """The HTTP status of the last reply, if one came."""
        self.idempotency_key = idempotency_key
        """The request may have been carried out although its reply was lost. It is safe to repeat with this key."""


class InsufficientCreditsError(TallyhookError):
    """The account cannot cover a spend or a hold. Nothing was taken."""

    def __init__(
        self, available: int, detail: str, status: int | None = None, idempotency_key: str | None = None
    ) -> None:
        super().__init__("insufficient_credits", detail, status, idempotency_key)
        self.available = available


class CapReachedError(TallyhookError):
    """Nothing was taken. More credits would not help: the cap has to reset, or be raised."""

    def __init__(
        self, spender: str, resets_at: str, detail: str, status: int | None = None, idempotency_key: str | None = None
    ) -> None:
        super().__init__("cap_reached", detail, status, idempotency_key)
        self.spender = spender
        """Whose cap it is, or `*` for the account's. Of several caps, this is the one that resets last."""
        self.resets_at = resets_at
        """An RFC 3339 time."""


class CaptureError(_PicklableError):
    """The work in `holding` is done, but may not have been charged for. `capture_hold` can be tried again."""

    def __init__(self, hold: Hold, cost: int) -> None:
        super().__init__(f"the work is done, but {hold['id']} could not be captured")
        self.hold = hold
        self.cost = cost


class NotificationError(Exception):
    """A request that is not a recent notification signed with the secret. Answer it with 400."""


def error_of(problem: Problem, status: int, idempotency_key: str | None) -> TallyhookError:
    detail = problem.get("detail", "")
    match problem["code"]:
        case "insufficient_credits":
            return InsufficientCreditsError(problem.get("available", 0), detail, status, idempotency_key)
        case "cap_reached":
            spender, resets_at = problem.get("spender", ""), problem.get("resets_at", "")
            return CapReachedError(spender, resets_at, detail, status, idempotency_key)
        case code:
            return TallyhookError(code, detail, status, idempotency_key)
