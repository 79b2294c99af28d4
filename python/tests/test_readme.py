"""Runs every block of Python in the README."""

import json
import os
import re
from pathlib import Path
from types import SimpleNamespace
from unittest import TestCase

from support import available, billing


class Readme(TestCase):
    def test_the_examples_charge_what_they_say(self):
        readme = (Path(__file__).parents[1] / "README.md").read_text(encoding="utf-8")
        scope = {"ask_model": lambda prompt: SimpleNamespace(tokens=39_500), "prompt": ""}
        billing.grant("user_42", amount=500)
        for code in re.findall(r"```python\n(.+?)```", readme, re.DOTALL):
            exec(code, scope)
        scope["billing"].close()
        self.assertEqual(available("user_42"), 500 - 25 - 40 - 25 - 1 - 5)
        self.assertEqual([call for call, _ in scope["refused"]], [("user_7", "call-2")])

        signed, saved = json.loads(os.environ["NOTIFICATION"]), []
        scope |= {"NOTIFY_SECRET": signed["secret"], "save_plan": lambda *row: saved.append(row)}
        statuses = [scope["receive"](body, signed["headers"]) for body in (signed["body"].encode(), b"{}")]
        self.assertEqual((statuses, saved), ([200, 400], [("Zoë", "pro", 7)]))
