"""Chromium and Firefox behind one interface. Playwright cannot drive Debian's Firefox, but Marionette, its own
protocol, is JSON on a socket."""

import base64
import json
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

KEYS = {"Tab": "\ue004", "Enter": "\ue007", "Shift": "\ue008", "ArrowRight": "\ue014", "ArrowDown": "\ue015"}


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return value


class Browser:
    """Clicks and keys are real ones. A target is a CSS selector, and perhaps a text that the element holds."""

    def open(self, path, address="", width=1280):
        self.goto("about:blank")
        self.resize(width)
        self.goto(f"{path.as_uri()}#{address}")
        until(lambda: self.value("!!document.querySelector('#viewer:not([hidden]), #notice:not(:empty)')"))

    def texts(self, selector):
        return self.value(f"[...document.querySelectorAll({json.dumps(selector)})].map(each => each.textContent)")

    def text(self, selector):
        return " ".join(self.texts(selector))

    def shows(self, selector, text):
        until(lambda: text in self.text(selector), 20)

    def column(self, name):
        return self.texts(f"#rows td[data-name='{name}']")

    def box(self, selector, text=""):
        found = f"[...document.querySelectorAll({json.dumps(selector)})].find(e => e.textContent.includes({text!r}))"
        return self.value(
            f"(e => (e.scrollIntoView({{block: 'nearest'}}), e.getBoundingClientRect().toJSON()))({found})"
        )

    def click(self, selector, text=""):
        box = self.box(selector, text)
        self.drag([(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)])

    def fill(self, name, text):
        """As a paste does."""
        field = f"document.querySelector('[name={name}]')"
        self.value(
            f"({field}.focus(), {field}.select(), document.execCommand('insertText', false, {json.dumps(text)}))"
        )


class Chromium(Browser):
    def __init__(self, page):
        self.page, self.goto, self.value, self.press = page, page.goto, page.evaluate, page.keyboard.press
        self.pdf, self.screenshot = page.pdf, lambda: page.screenshot(full_page=True)

    def resize(self, width):
        self.page.set_viewport_size({"width": width, "height": 900})

    def drag(self, points, shift=False, press=True):
        self.page.mouse.move(*points[0])
        if shift:
            self.page.keyboard.down("Shift")
        if press:
            self.page.mouse.down()
            self.page.mouse.move(*points[-1])
            self.page.mouse.up()
        self.page.keyboard.up("Shift")

    def download(self, name):
        with self.page.expect_download() as download:
            self.click("#downloads button", name)
        return download.value.path().read_text()


class Firefox(Browser):
    def __init__(self, send, saved):
        self.send, self.saved = send, saved

    def goto(self, url):
        self.send("Navigate", url=url)

    def value(self, expression):
        return self.send("ExecuteScript", script=f"return {expression}", args=[])

    def resize(self, width):
        """Firefox has no window under 500 pixels."""
        self.send("SetWindowRect", width=width, height=1000)

    def _act(self, kind, actions):
        self.send("PerformActions", actions=[{"type": kind, "id": kind, "actions": actions}])

    def press(self, key):
        self._act("key", [{"type": way, "value": KEYS[key]} for way in ("keyDown", "keyUp")])

    def drag(self, points, shift=False, press=True):
        first, last = ({"type": "pointerMove", "x": round(x), "y": round(y)} for x, y in (points[0], points[-1]))
        down, up = ({"type": way, "button": 0} for way in ("pointerDown", "pointerUp"))
        if shift:
            self._act("key", [{"type": "keyDown", "value": KEYS["Shift"]}])
        self._act("pointer", [first, down, last, up] if press else [first])
        self.send("ReleaseActions")

    def download(self, name):
        for old in self.saved.glob("*"):
            old.unlink()
        self.click("#downloads button", name)
        return until(lambda: not [*self.saved.glob("*.part")] and "".join(p.read_text() for p in self.saved.glob("*")))

    def pdf(self):
        return base64.b64decode(self.send("Print"))

    def screenshot(self):
        return base64.b64decode(self.send("TakeScreenshot", full=True))


@contextmanager
def launched_chromium():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    assert program, "these tests need chromium on PATH"
    flags = ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=flags)


@contextmanager
def chromium(folder):
    """It fails at its end if a page had an error."""
    with launched_chromium() as browser:
        page, faults = browser.new_page(), []
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        yield Chromium(page)
    assert faults == []


@contextmanager
def firefox(folder):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    assert program, "these tests need firefox-esr or firefox on PATH"
    settings = {
        "marionette.port": 0,
        "network.dns.disabled": True,
        "network.proxy.type": 0,
        "browser.download.folderList": 2,
        "browser.download.dir": str(folder / "saved"),
        "browser.download.alwaysOpenPanel": False,
    }
    profile, port = folder / "profile", folder / "profile/MarionetteActivePort"
    profile.mkdir()
    (profile / "user.js").write_text("".join(f'user_pref("{k}", {json.dumps(v)});\n' for k, v in settings.items()))
    process = subprocess.Popen([program, "--headless", "--marionette", "--no-remote", "--profile", profile])
    try:
        address = "127.0.0.1", int(until(lambda: port.exists() and port.read_text(), 90))
        with socket.create_connection(address, timeout=90) as connection, connection.makefile("rb") as replies:

            def receive():
                return json.loads(replies.read(int(b"".join(iter(lambda: replies.read(1) or b":", b":")))))

            def send(command, **arguments):
                message = json.dumps([0, 1, f"WebDriver:{command}", arguments])
                connection.sendall(f"{len(message)}:{message}".encode())
                _, _, error, reply = receive()
                assert not error
                return reply.get("value")

            receive()
            send("NewSession")
            yield Firefox(send, folder / "saved")
    finally:
        process.terminate()
        process.wait()
