"""A typed client for Tallyhook. The types of the API's requests and replies are in `tallyhook.schema`."""

from ._async_client import AsyncTallyhook
from ._batches import SpendOf
from ._client import Tallyhook
from ._errors import CapReachedError, CaptureError, InsufficientCreditsError, NotificationError, TallyhookError
from ._holds import Work
from ._notifications import Notification, verify_notification
from ._replies import BookedReply, GivenPassReply, HeldReply, Page

__all__ = [
    "AsyncTallyhook",
    "BookedReply",
    "CapReachedError",
    "CaptureError",
    "GivenPassReply",
    "HeldReply",
    "InsufficientCreditsError",
    "Notification",
    "NotificationError",
    "Page",
    "SpendOf",
    "Tallyhook",
    "TallyhookError",
    "Work",
    "verify_notification",
]
