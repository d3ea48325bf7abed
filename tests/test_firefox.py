"""The report in headless Firefox, which Playwright cannot drive. Marionette, its own protocol, is JSON on a socket."""

import json
import shutil
import socket
import subprocess
import time

import pytest
from showcase import ADAPTOR, RESULTS, write_scan

from cavscan.cli import main


def until(condition):
    deadline = time.monotonic() + 90
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return value


@pytest.fixture
def firefox(tmp_path):
    """A function that sends a WebDriver command and returns its value. Downloads go to `saved`."""
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    assert program, "this test needs firefox-esr or firefox on PATH"
    settings = {
        "marionette.port": 0,
        "network.dns.disabled": True,
        "network.proxy.type": 0,
        "browser.download.folderList": 2,
        "browser.download.dir": str(tmp_path / "saved"),
        "browser.download.alwaysOpenPanel": False,
    }
    profile, port = tmp_path / "profile", tmp_path / "profile/MarionetteActivePort"
    profile.mkdir()
    (profile / "user.js").write_text("".join(f'user_pref("{k}", {json.dumps(v)});\n' for k, v in settings.items()))
    process = subprocess.Popen([program, "--headless", "--marionette", "--no-remote", "--profile", profile])
    try:
        address = "127.0.0.1", int(until(lambda: port.exists() and port.read_text()))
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
            yield send
    finally:
        process.terminate()
        process.wait()


def test_links_clicks_keys_filters_and_downloads_work_in_firefox(firefox, tmp_path):
    def element(selector):
        return next(iter(firefox("FindElement", using="css selector", value=selector).values()))

    def value(expression):
        return firefox("ExecuteScript", script=f"return {expression}", args=[])

    def viewer_shows(residues):
        until(lambda: value("document.getElementById('residues').textContent") == residues)

    scan, sequence = write_scan(tmp_path), RESULTS[0].protein.sequence
    options = ["--proteins", scan / "proteins.faa", "--tracks", scan / "tracks", "--out", scan / "report.html"]
    assert main(["report", *map(str, [scan / "calls.tsv", *options])]) == 0
    firefox("Navigate", url=f"{(scan / 'report.html').as_uri()}#protein=enzyme")
    viewer_shows(RESULTS[2].protein.sequence)
    assert value("document.querySelectorAll('#drawing .region, #drawing .track').length") == 3 + 2 * 3
    firefox("ElementClick", id=element("#rows tbody tr:nth-child(2) td"))
    viewer_shows(sequence[70:150])
    firefox("ElementSendKeys", id=element("#rows .chosen"), text="\ue004")  # Tab
    assert value("document.activeElement.textContent") == "PF00017"
    firefox("Back")
    viewer_shows(RESULTS[2].protein.sequence)
    firefox("ElementSendKeys", id=element("#limits label:nth-child(2) input"), text="1e-25")
    firefox("ElementClick", id=element("#downloads button"))
    header, *rows = (scan / "calls.tsv").read_text().splitlines(keepends=True)
    wanted = [row for row in rows if row.startswith((f"{ADAPTOR}\t71\t", "enzyme\t101\t"))]
    saved = tmp_path / "saved/calls.tsv"
    assert until(lambda: saved.exists() and saved.read_text()) == "".join([header, *wanted])
