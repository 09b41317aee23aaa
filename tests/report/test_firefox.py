"""The explorer in Firefox, driven by WebDriver BiDi on loopback."""

import json
import shutil
import subprocess
from itertools import count

import numpy as np
import pytest
from reference import need
from websockets.sync.client import connect

_OFFLINE = {
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "dom.ipc.processPrelaunch.enabled": False,
}


class Tab:
    def __init__(self, socket):
        self.socket, self.ids, self.context = socket, count(), None
        self.send("session.new", capabilities={})
        self.context = self.send("browsingContext.getTree")["contexts"][0]["context"]

    def send(self, method, **params):
        self.socket.send(json.dumps({"id": next(self.ids), "method": method, "params": params}))
        reply = json.loads(self.socket.recv(timeout=120))
        assert reply["type"] == "success", reply
        return reply["result"]

    def go(self, method, **params):
        self.send(f"browsingContext.{method}", context=self.context, wait="complete", **params)

    def evaluate(self, expression):
        target = {"context": self.context}
        reply = self.send(
            "script.evaluate", expression=expression, target=target, awaitPromise=True
        )
        return reply["result"].get("value")

    def text(self, selector):
        return self.evaluate(f"document.querySelector({selector!r}).textContent")

    def press(self, selector, keys):
        self.evaluate(
            f"for (const a of ['focus', 'select']) document.querySelector({selector!r})[a]()"
        )
        strokes = [{"type": kind, "value": key} for key in keys for kind in ("keyDown", "keyUp")]
        keyboard = {"type": "key", "id": "keyboard", "actions": strokes}
        self.send("input.performActions", context=self.context, actions=[keyboard])


@pytest.fixture
def tab(tmp_path):
    firefox = shutil.which("firefox-esr") or shutil.which("firefox")
    need(firefox, "Firefox is not on the PATH")
    lines = (f"user_pref({json.dumps(k)}, {json.dumps(e)});\n" for k, e in _OFFLINE.items())
    (tmp_path / "user.js").write_text("".join(lines))
    command = [firefox, "--headless", "--no-remote", "--profile", tmp_path]
    command += ["--remote-debugging-port", "0", "about:blank"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = next(each.split()[-1] for each in process.stderr if "ws://" in each)
            with connect(f"{address}/session", proxy=None, ping_interval=None) as socket:
                yield Tab(socket)
        finally:
            process.terminate()


def test_a_reader_types_slides_and_reloads(tab, report, rows):
    def alerts():
        return int(tab.text("[data-shows=alerts]").replace(",", ""))

    tab.go("navigate", url=f"{report.as_uri()}#explorer&score=old&threshold=0.05")
    assert alerts() == np.sum(rows["old"] >= 0.05)
    tab.press("#explorer-threshold", "0.125")
    assert alerts() == np.sum(rows["old"] >= 0.125)
    assert tab.text("#explorer-sql") == '"old" >= 0.125'
    tab.press("#explorer-slider", "\ue014")  # the right arrow
    flagged = rows["old"] >= float(tab.text("[data-shows=threshold]"))
    assert alerts() == flagged.sum() > np.sum(rows["old"] >= 0.125)
    tab.press("#explorer-cost-fp", "1")
    tab.press("#explorer-cost-fn", "20")
    tab.evaluate(
        """new Promise((done) => setInterval(() => location.hash.endsWith("=20") && done()))"""
    )
    tab.go("reload")
    assert alerts() == flagged.sum()
    cost = np.sum(flagged & ~rows["event"]) + 20 * np.sum(~flagged & rows["event"])
    assert tab.text("#explorer-cost") == f"{cost:,}"
    assert tab.text("[data-shows=precision]") == f"{rows['event'][flagged].mean():.1%}"
    assert tab.evaluate("document.querySelectorAll('#explorer-rivals tr').length") == 2
