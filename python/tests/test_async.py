"""The async client against the real Worker. It shares its rules with the sync one, so this tests what differs."""

import asyncio
from unittest import IsolatedAsyncioTestCase

import httpx
from support import WORKER, available, billing, funded

from tallyhook import AsyncTallyhook, InsufficientCreditsError


class LosesFirstReply(httpx.AsyncHTTPTransport):
    has_lost = False

    async def handle_async_request(self, request):
        response = await super().handle_async_request(request)
        if self.has_lost:
            return response
        self.has_lost = True
        await response.aclose()
        raise httpx.ReadError("connection reset")


class Async(IsolatedAsyncioTestCase):
    async def asyncSetUp(self):
        self.billing = await self.enterAsyncContext(AsyncTallyhook(**WORKER))

    async def test_spends_run_side_by_side(self):
        account = funded(3)
        spends = [self.billing.spend(account, amount=1) for _ in range(5)]
        results = await asyncio.gather(*spends, return_exceptions=True)
        self.assertEqual(sum(isinstance(result, InsufficientCreditsError) for result in results), 2)
        self.assertEqual(
            [entry["amount"] async for entry in self.billing.entries(account, page_size=3)], [-1, -1, -1, 3]
        )

    async def test_a_lost_reply_is_retried_and_the_apps_own_client_stays_open(self):
        account = funded(10)
        async with httpx.AsyncClient(transport=LosesFirstReply()) as http_client:
            async with AsyncTallyhook(**WORKER, http_client=http_client) as client:
                [spent] = await client.spend_many([{"account": account, "amount": 3}])
            self.assertFalse(http_client.is_closed)
        self.assertEqual((spent["replayed"], available(account)), (True, 7))

    async def test_holding_captures_and_releases_when_its_task_is_canceled(self):
        account = funded(100)
        async with self.billing.holding(account, amount=10) as work:
            work.set_cost(4)
        with self.assertRaises(TimeoutError):
            async with asyncio.timeout(None) as deadline, self.billing.holding(account, amount=10):
                deadline.reschedule(0)
                await asyncio.Event().wait()
        self.assertEqual(available(account), 96)

    async def test_the_sync_client_works_inside_an_event_loop(self):
        self.assertEqual(billing.get_account("nobody"), await self.billing.get_account("nobody"))
