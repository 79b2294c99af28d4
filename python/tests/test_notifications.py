"""The check of a notification's signature."""

import json
import os
from unittest import TestCase
from unittest.mock import patch

from tallyhook import NotificationError, verify_notification

SIGNED = json.loads(os.environ["NOTIFICATION"])
OTHER_SECRET = "whsec_b3RoZXI="


def verify(body=SIGNED["body"], secret=SIGNED["secret"], age=0, **headers):
    with patch("time.time", lambda: int(SIGNED["headers"]["Webhook-Timestamp"]) + age):
        return verify_notification(body.encode(), SIGNED["headers"] | headers, secret)


class Notifications(TestCase):
    def test_one_is_taken_with_any_of_the_secrets_and_signatures(self):
        signatures = {"Webhook-Signature": f"v1,AAAA {SIGNED['headers']['Webhook-Signature']}"}
        secrets = f"{OTHER_SECRET}, {SIGNED['secret'].rstrip('=')}\n"
        self.assertEqual(verify(secret=secrets, age=290, **signatures), json.loads(SIGNED["body"]))

    def test_one_that_is_changed_stale_or_unsigned_is_refused(self):
        for change in [
            {"secret": OTHER_SECRET},
            {"body": SIGNED["body"] + " "},
            {"age": 310},
            {"age": -310},
            {"Webhook-Id": "msg_2"},
            *({"Webhook-Timestamp": time} for time in ("soon", "²", "9" * 5000)),
            *({"Webhook-Signature": signature} for signature in ("", "v1,", "v1,%%%", "v1,é")),
        ]:
            with self.subTest(change):
                self.assertRaises(NotificationError, verify, **change)

    def test_a_bad_secret_or_a_parsed_body_is_the_apps_mistake(self):
        for secret in (None, "", "whsec_", "not base64!"):
            self.assertRaisesRegex(ValueError, "NOTIFY_SECRET", verify, secret=secret)
        self.assertRaisesRegex(TypeError, "raw bytes", verify_notification, {}, SIGNED["headers"], SIGNED["secret"])
