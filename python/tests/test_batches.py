"""Batches of spends."""

import json
from unittest import TestCase
from unittest.mock import patch

import httpx
from support import answered_by, available, billing, funded, lossy, never

from tallyhook import InsufficientCreditsError, TallyhookError


def outcomes(results):
    return [result.code if isinstance(result, TallyhookError) else result["credits"]["available"] for result in results]


def spends_of(request):
    return json.loads(request.content)["spends"]


def sizes(sent):
    return [len(spends_of(request)) for request in sent]


class Batches(TestCase):
    def test_spends_go_100_to_a_request_in_order(self):
        account, (client, sent) = funded(120), lossy(never)
        results = client.spend_many({"account": account, "amount": 1} for _ in range(121))
        self.assertEqual(outcomes(results), [*range(119, -1, -1), "insufficient_credits"])
        self.assertIsInstance(results[120], InsufficientCreditsError)
        self.assertEqual((client.spend_many([]), sizes(sent)), ([], [100, 21]))

    def test_large_spends_are_split_and_one_that_is_too_large_fails_alone(self):
        account, (client, sent) = funded(10), lossy(never)
        lengths = (1, 100_000, 100_000, 150_000, 1)
        results = client.spend_many({"account": account, "amount": 1, "reason": "é" * length} for length in lengths)
        self.assertEqual(outcomes(results), [9, "invalid_request", "invalid_request", "too_large", 8])
        self.assertEqual(sizes(sent), [2, 1, 1, 1])

    def test_nothing_is_sent_if_one_spend_cannot_be(self):
        client, spend = answered_by(self.fail), {"account": "a", "amount": 1}
        for bad in ({"amount": float("nan")}, {"account": ".."}, {"idempotency_key": " é"}):
            self.assertRaises(ValueError, client.spend_many, [spend, spend | bad])

    def test_when_every_reply_is_lost_each_error_has_its_own_key(self):
        account, (client, sent) = funded(200), lossy(lambda *_: True, retries=0)
        errors = client.spend_many([{"account": account, "amount": 1}] * 101)
        self.assertEqual((set(outcomes(errors)), sizes(sent)), ({"unreachable"}, [100]))
        again = billing.spend_many(
            {"account": account, "amount": 1, "idempotency_key": error.idempotency_key} for error in errors
        )
        self.assertEqual(([spent["replayed"] for spent in again], available(account)), ([True] * 100 + [False], 99))

    def test_only_unavailable_spends_are_retried_and_their_accounts_later_ones_are_not_sent(self):
        sent = []
        results = {
            "ann": {"status": 503, "code": "unavailable"},
            "bob": {"status": 200, "entry": None, "credits": {"available": 4}, "replayed": False},
        }

        def answer(request):
            sent.append(request)
            return httpx.Response(200, json={"results": [results[spend["account_id"]] for spend in spends_of(request)]})

        spends = [{"account": account, "amount": 1} for account in ["bob", *["ann"] * 100, "bob"]]
        with patch("time.sleep"):
            self.assertEqual(
                outcomes(answered_by(answer, retries=1).spend_many(spends)), [4, *["unavailable"] * 100, 4]
            )
        self.assertEqual(sizes(sent), [100, 99, 1])
        self.assertEqual(spends_of(sent[0])[1:], spends_of(sent[1]))
