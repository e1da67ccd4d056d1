"""Firefox, driven over WebDriver BiDi. Playwright drives only its own patched build, which no distribution ships."""

import json
import re
import shutil
import subprocess
import time
from base64 import b64decode
from contextlib import contextmanager
from itertools import count

from websockets.sync.client import connect

# Seconds. Only a failing test waits this long.
PATIENCE = 30
KEYS = {"Tab": "\ue004", "Enter": "\ue007", "ArrowDown": "\ue015"}


@contextmanager
def launched(profile):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    assert program, "these tests need Firefox on PATH"
    command = [program, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        try:
            addresses = (re.search(r"listening on (ws://\S+)", line) for line in process.stderr)
            with connect(f"{next(filter(None, addresses))[1]}/session", max_size=None, proxy=None) as socket:
                yield Firefox(socket)
        finally:
            process.kill()


class Firefox:
    """One tab at a time. `faults` gathers the errors of its pages."""

    def __init__(self, socket):
        self._socket, self._ids, self._tab, self.faults = socket, count(1), None, []
        self.send("session.new", capabilities={})
        self.send("session.subscribe", events=["log.entryAdded"])

    def send(self, method, **params):
        number = next(self._ids)
        self._socket.send(json.dumps({"id": number, "method": method, "params": params}))
        while (message := json.loads(self._socket.recv(PATIENCE))).get("id") != number:
            if message["params"].get("level") == "error":
                self.faults.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]

    def visit(self, path, fragment="", width=1280, height=720):
        if self._tab:
            self.send("browsingContext.close", context=self._tab)
        self._tab = self.send("browsingContext.create", type="tab")["context"]
        self.send("browsingContext.setViewport", context=self._tab, viewport={"width": width, "height": height})
        self.send("browsingContext.navigate", context=self._tab, url=path.as_uri() + fragment, wait="complete")

    def evaluate(self, expression):
        script = f"(async () => JSON.stringify(await ({expression}) ?? null))()"
        found = self.send("script.evaluate", expression=script, target={"context": self._tab}, awaitPromise=True)
        assert found["type"] == "success", found["exceptionDetails"]["text"]
        return json.loads(found["result"]["value"])

    def wait_for(self, expression):
        deadline = time.monotonic() + PATIENCE
        while not self.evaluate(f"Boolean({expression})"):
            assert time.monotonic() < deadline, f"never true: {expression}"
            time.sleep(0.02)

    def click(self, selector):
        box = self.evaluate(f"document.querySelector({json.dumps(selector)}).getBoundingClientRect()")
        middle = {"x": round(box["x"] + box["width"] / 2), "y": round(box["y"] + box["height"] / 2)}
        presses = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        self._perform("pointer", [{"type": "pointerMove", **middle}, *presses])

    def press(self, *keys):
        self._perform(
            "key", [{"type": way, "value": KEYS.get(key, key)} for key in keys for way in ("keyDown", "keyUp")]
        )

    def printed(self):
        """The page as a PDF."""
        return b64decode(self.send("browsingContext.print", context=self._tab)["data"])

    def _perform(self, kind, actions):
        self.send("input.performActions", context=self._tab, actions=[{"type": kind, "id": kind, "actions": actions}])
