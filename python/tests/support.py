"""What the tests share. ../wheel.test.mjs starts them, with the addresses of a Worker and a sandbox."""

import atexit
import os
import uuid

import httpx

from tallyhook import Tallyhook

WORKER = {"url": os.environ["TALLYHOOK_URL"], "api_key": os.environ["TALLYHOOK_API_KEY"]}

billing = Tallyhook(**WORKER)
network = httpx.HTTPTransport()
atexit.register(billing.close)
atexit.register(network.close)


def funded(amount):
    account = str(uuid.uuid4())
    billing.grant(account, amount=amount)
    return account


def available(account):
    return billing.get_account(account)["credits"]["available"]


def act(**action):
    return httpx.post(f"{os.environ['SANDBOX_URL']}/sandbox/actions", json=action, timeout=60).raise_for_status().json()


def answered_by(answer, **options):
    """A client whose requests go to the function `answer`."""
    return Tallyhook(**WORKER | options, http_client=httpx.Client(transport=httpx.MockTransport(answer)))


def lossy(loses, **options):
    """A client whose requests all arrive, but which hears no reply where `loses(number, request)`, and its requests."""
    sent = []

    def answer(request):
        sent.append(request)
        response = network.handle_request(request)
        response.read()
        if loses(len(sent), request):
            raise httpx.ReadError("connection reset")
        return response

    return answered_by(answer, **options), sent


def never(number, request):
    return False


def every_other(number, request):
    return number % 2 == 1
