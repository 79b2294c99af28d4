"""What the client does with arguments and replies that the real Worker cannot be made to give."""

import json
import re
import uuid
from datetime import datetime
from importlib.resources import files
from pathlib import Path
from unittest import TestCase
from unittest.mock import patch

import httpx
from support import answered_by

from tallyhook import AsyncTallyhook, Tallyhook, TallyhookError

DONE = (200, {}, '{"entry": null}')
TIMEOUT = None


def page(status, headers=None):
    return status, headers or {}, "<html>"


def problem(status, code):
    return status, {"content-type": "application/problem+json"}, json.dumps({"status": status, "code": code})


class Logic(TestCase):
    def play(self, replies):
        """Spends against `replies` in turn, of which the last repeats. Gives the waits and the outcome."""
        keys, waits = [], []

        def answer(request):
            reply = replies[min(len(keys), len(replies) - 1)]
            keys.append(request.headers["idempotency-key"])
            if reply is TIMEOUT:
                raise httpx.ReadTimeout("no reply")
            return httpx.Response(reply[0], headers=reply[1], text=reply[2])

        with patch("time.sleep", waits.append), patch("random.random", lambda: 0), patch("time.time", lambda: 0):
            try:
                answered_by(answer).spend("a", amount=1)
                outcome = "done"
            except TallyhookError as error:
                outcome = error.code
        self.assertEqual(len(set(keys)), 1)
        return waits, outcome

    def test_retries(self):
        for replies, expected in [
            ([problem(503, "unavailable")], ([0.2, 0.4, 0.8], "unavailable")),
            ([page(429, {"retry-after": "3"}), DONE], ([3], "done")),
            ([page(503, {"retry-after": "Thu, 01 Jan 1970 00:00:05 GMT"}), DONE], ([5], "done")),
            ([page(503, {"retry-after": "soon"}), DONE], ([0.2], "done")),
            ([page(429, {"retry-after": "60"})], ([], "unexpected_reply")),
            ([page(502), page(408), TIMEOUT, DONE], ([0.2, 0.4, 0.8], "done")),
            ([problem(503, "not_configured")], ([], "not_configured")),
            ([problem(409, "newer_code")], ([], "newer_code")),
            ([page(200)], ([], "unexpected_reply")),
            ([page(302, {"location": "/login"})], ([], "unexpected_reply")),
        ]:
            with self.subTest(replies):
                self.assertEqual(self.play(replies), expected)

    def test_arguments_that_would_arrive_as_something_else_are_refused(self):
        client = answered_by(self.fail)
        for account in ("", ".", "..", "\ud800"):
            self.assertRaises(ValueError, client.get_account, account)
        for account in (None, 42, uuid.uuid4()):
            self.assertRaisesRegex(TypeError, "an id must be a string", client.get_account, account)
        for key in ("café", "", " a", "a ", "a\n"):
            self.assertRaisesRegex(ValueError, "printable ASCII", client.spend, "a", amount=1, idempotency_key=key)
        self.assertRaises(ValueError, client.refund_spend, "a", "entry_1", amount=float("nan"))
        self.assertRaisesRegex(
            ValueError, "time zone", client.get_usage, "a", since=datetime.fromisoformat("2027-03-10")
        )
        self.assertRaisesRegex(ValueError, "`url`", answered_by, self.fail, url="billing.app.test")
        self.assertRaisesRegex(TypeError, "`api_key`", answered_by, self.fail, api_key=None)

    def test_a_url_may_end_in_a_slash_or_a_prefix_and_a_key_in_a_newline(self):
        def echo(request):
            return httpx.Response(200, json={str(request.url): request.headers["authorization"]})

        for url, base in [
            ("https://app.test/", "https://app.test"),
            ("https://app.test/pay\n", "https://app.test/pay"),
        ]:
            self.assertEqual(
                answered_by(echo, url=url, api_key="key\n").list_plans(), {f"{base}/v1/plans": "Bearer key"}
            )

    def test_both_clients_have_a_method_for_each_of_the_apps_routes(self):
        document = json.loads((Path(__file__).parents[2] / "docs/openapi.json").read_text(encoding="utf-8"))
        operations = {
            re.sub("([A-Z])", r"_\1", operation["operationId"]).lower()
            for path, methods in document["paths"].items()
            for operation in methods.values()
            if re.match("/v1/(?!admin/)", path)
        }
        for client, closing in ((Tallyhook, "close"), (AsyncTallyhook, "aclose")):
            methods = {name for name in dir(client) if not name.startswith("_")}
            self.assertEqual(methods, operations | {"holding", "entries", closing})

    def test_the_wheel_is_marked_as_typed(self):
        self.assertIn("site-packages", str(files("tallyhook")))
        self.assertTrue((files("tallyhook") / "py.typed").is_file())
