"""The sync client against the real Worker."""

import pickle
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta, timezone
from unittest import TestCase

from support import WORKER, act, available, billing, every_other, funded, lossy, never

from tallyhook import CapReachedError, CaptureError, InsufficientCreditsError, Tallyhook, TallyhookError


class Worker(TestCase):
    def refusal(self, call, *args, **kwargs):
        with self.assertRaises(TallyhookError) as raised:
            call(*args, **kwargs)
        return raised.exception

    def test_a_plan_is_sold_and_managed(self):
        pro = next(plan for plan in billing.list_plans(fresh=True)["data"] if plan["price"] == "price_pro_monthly")
        checkout = billing.open_checkout("ada", price=pro["price"], success_url="https://app.test/")
        act(action="complete_checkout", checkout=checkout["url"].split("/")[-1], payment="pay")
        self.assertEqual(billing.get_checkout("ada", checkout["id"])["status"], "fulfilled")
        account = billing.get_account("ada")
        self.assertEqual((account["plan"], account["credits"]["available"]), ("pro", 500))
        self.assertTrue(billing.open_portal("ada", return_url="https://app.test/")["url"].startswith("http"))

        subscription = account["subscription"]["id"]
        self.assertIsNotNone(billing.cancel_subscription("ada", subscription)["subscription"]["cancel_at"])
        self.assertIsNone(billing.resume_subscription("ada", subscription)["subscription"]["cancel_at"])
        billing.set_recharge("ada", "credits", below=10, price="price_pack", max_per_month=2)
        self.assertEqual(billing.get_recharge("ada", "credits")["below"], 10)
        billing.delete_recharge("ada", "credits")
        self.assertIsNone(billing.get_recharge("ada", "credits"))
        self.assertEqual(self.refusal(billing.delete_account, "ada").code, "already_subscribed")

    def test_every_write_happens_once_although_its_first_reply_is_lost(self):
        client, _ = lossy(every_other)
        granted = client.grant("lossy", amount=100)
        spent = client.spend("lossy", amount=30, reason="é", metadata={"job": 7})
        replies = [
            granted,
            spent,
            client.refund_spend("lossy", spent["entry"]["id"], amount=10),
            client.revoke_grant("lossy", granted["entry"]["id"], amount=5),
            client.hold("lossy", amount=20),
        ]
        self.assertEqual([reply["credits"]["available"] for reply in replies], [100, 70, 80, 75, 55])
        self.assertTrue(all(reply["replayed"] for reply in replies))
        self.assertEqual((spent["entry"]["reason"], spent["entry"]["metadata"]), ("é", {"job": 7}))
        given = client.give_pass("lossy", keys={"plan": "vip", "credits": "9"})
        self.assertEqual(available("lossy"), 64)
        self.assertEqual(client.end_pass("lossy", given["pass"]["id"])["account"]["plan"], "free")

    def test_when_every_reply_is_lost_the_error_has_the_key_that_finds_out(self):
        account, (client, sent) = funded(100), lossy(lambda *_: True, retries=1)
        error = self.refusal(client.spend, account, amount=30)
        self.assertEqual((error.code, error.status, len(sent)), ("unreachable", None, 2))
        again = billing.spend(account, amount=30, idempotency_key=error.idempotency_key)
        self.assertEqual((again["replayed"], available(account)), (True, 70))

    def test_refusals_are_typed_and_survive_pickling(self):
        account = funded(10)
        poor = pickle.loads(pickle.dumps(self.refusal(billing.spend, account, amount=11)))
        self.assertEqual((type(poor), poor.available, poor.status), (InsufficientCreditsError, 10, 402))
        self.assertIn("10 credits", str(poor))

        billing.set_cap(account, "ann", amount=2, per="day")
        capped = self.refusal(billing.spend, account, amount=3, spenders=["ann"])
        [cap] = billing.list_caps(account)["data"]
        self.assertEqual((type(capped), capped.spender, capped.resets_at), (CapReachedError, "ann", cap["resets_at"]))
        billing.delete_cap(account, "ann")
        self.assertEqual(billing.spend(account, amount=3, spenders=["ann"])["credits"]["available"], 7)

        for mistake in ({"amount": 1.5}, {"amount": True}, {"amount": 1, "resaon": "export"}):
            self.assertEqual(self.refusal(billing.spend, account, **mistake).code, "invalid_request")
        with Tallyhook(**WORKER | {"api_key": "wrong"}) as stranger:
            self.assertEqual(self.refusal(stranger.list_plans).code, "unauthorized")

    def test_an_id_arrives_as_it_was_given(self):
        for account in ["a/b", "a%2Fb", "auth0|7", "a+b@c.d", "x?y#z", "...", "%2e%2e", "../plans", "a\\b", " Zoë 🎉 "]:
            billing.grant(account, amount=1)
            self.assertEqual((billing.get_account(account)["id"], available(account)), (account, 1))

    def test_the_ledger_is_paged_and_filtered(self):
        account, (client, sent) = funded(100), lossy(never)
        for amount in (1, 2, 3):
            billing.spend(account, amount=amount, reason="chat")
        self.assertEqual([entry["amount"] for entry in client.entries(account, page_size=3)], [-3, -2, -1, 100])
        self.assertEqual(len(sent), 2)
        earlier = datetime.now(timezone(timedelta(hours=5))) - timedelta(hours=1)
        self.assertEqual(len(list(billing.entries(account, kind="spend", since=earlier))), 3)
        self.assertEqual(billing.list_entries(account, until=earlier)["data"], [])
        usage = billing.get_usage(account, by="reason", since=earlier, until=datetime.now(UTC).date())
        self.assertEqual(usage["data"], [{"key": "chat", "used": 6}])
        self.assertEqual(billing.list_grants(account)["data"][0]["remaining"], 94)

    def test_threads_share_a_client(self):
        account = funded(20)
        with ThreadPoolExecutor(4) as pool:
            left = pool.map(lambda _: billing.spend(account, amount=1)["credits"]["available"], range(20))
        self.assertEqual(sorted(left), list(range(20)))

    def test_holding_captures_all_that_is_held_or_the_cost_that_is_set(self):
        account = funded(100)
        with billing.holding(account, amount=10) as work:
            self.assertEqual(available(account), 90)
        self.assertEqual(billing.get_hold(account, work.hold["id"])["captured"], 10)
        for cost, expected in [(0, (0, 0, 90)), (4, (4, 0, 86)), (100, (86, 14, 0))]:
            with billing.holding(account, amount=10) as work:
                work.set_cost(cost)
            self.assertEqual((work.hold["captured"], work.hold["shortfall"], work.credits["available"]), expected)
        with self.assertRaises(InsufficientCreditsError), billing.holding(account, amount=1):
            self.fail("the work ran without credits")

    def test_holding_releases_when_the_work_fails_and_does_no_work_on_a_closed_hold(self):
        account = funded(100)
        deaf, _ = lossy(lambda _, request: request.url.path.endswith("/release"), retries=0)
        for client, key in ((billing, "job"), (deaf, None)):
            with self.assertRaises(KeyboardInterrupt), client.holding(account, amount=10, idempotency_key=key):
                raise KeyboardInterrupt
        with self.assertRaises(TallyhookError) as raised, billing.holding(account, amount=10, idempotency_key="job"):
            self.fail("the work ran on a closed hold")
        self.assertEqual((raised.exception.code, available(account)), ("hold_closed", 100))

    def test_a_failed_capture_can_be_repeated_and_a_missing_cost_is_not_all(self):
        account = funded(100)
        deaf, _ = lossy(lambda _, request: request.url.path.endswith("/capture"), retries=0)
        with self.assertRaises(CaptureError) as raised, deaf.holding(account, amount=10) as work:
            work.set_cost(4)
        billing.capture_hold(account, raised.exception.hold["id"], amount=raised.exception.cost)
        self.assertEqual(available(account), 96)
        for cost in (None, float("nan"), 1.5):
            with self.assertRaises(CaptureError), billing.holding(account, amount=10) as work:
                work.set_cost(cost)
            self.assertEqual(billing.get_hold(account, work.hold["id"])["status"], "open")
