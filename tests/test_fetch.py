"""`cavscan fetch` against a loopback server, whose replies follow the API's documented schema."""

import json
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest
import tenacity

from cavscan.cli import main
from cavscan.read import interpro
from cavscan.read.examples import read_examples

SEQUENCE = "MKWCDEFHILPQRSTVYAGN"


def result(accession, *copies, family="PF00017", key="entries"):
    locations = [{"fragments": [{"start": start, "end": end} for start, end in copy]} for copy in copies]
    return {
        "metadata": {"accession": accession, "name": "Made-up\nkinase"},
        "extra_fields": {"sequence": SEQUENCE},
        key: [{"accession": family, "entry_protein_locations": locations}],
    }


ONE, TWO = result("X1", [(1, 3)], [(11, 14)]), result("X2", [(2, 4), (18, 20)], key="entry_subset")


@pytest.fixture
def service(tmp_path, monkeypatch, capsys):
    """`fetch` answers requests with its replies in turn: a status, raw bytes or a page."""
    state = SimpleNamespace(asked=[], pauses=[], replies=[])

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            state.asked.append(self.path)
            reply = state.replies.pop(0)
            body = b"" if isinstance(reply, int) else reply if isinstance(reply, bytes) else json.dumps(reply).encode()
            self.send_response(reply if isinstance(reply, int) else 200)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    server = HTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    api = f"http://127.0.0.1:{server.server_port}/api"

    def page(*results, then=None):
        return {"count": 2, "next": then and (then if ":" in then else f"{api}/{then}"), "results": results}

    def fetch(replies, *arguments):
        state.replies[:], state.asked[:], state.pauses[:] = replies, [], []
        code = main(["fetch", *(arguments or ["PF00017"]), "--api", api])
        state.err = capsys.readouterr().err
        return code

    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("no_proxy", "*")
    for sleeper in (interpro, tenacity.nap):
        monkeypatch.setattr(sleeper, "time", SimpleNamespace(sleep=state.pauses.append))
    state.page, state.fetch, state.api = page, fetch, api
    yield state
    server.shutdown()
    server.server_close()


def segments():
    return [example.segment for example in read_examples("PF00017.faa", "PF00017.bed")]


def test_every_page_copy_and_fragment_arrives(service):
    assert service.fetch([service.page(ONE, then="?cursor=a%3Ab"), service.page(TWO)]) == 0
    assert service.asked == [
        "/api/protein/reviewed/entry/pfam/PF00017/?page_size=200&extra_fields=sequence",
        "/api/?cursor=a%3Ab",
    ]
    assert service.pauses == [1]
    assert sorted(path.name for path in Path().iterdir()) == ["PF00017.bed", "PF00017.faa"]
    assert segments() == ["MKW", "PQRS", "KWCAGN"]
    command = "bedtools getfasta -split -tab -fi PF00017.faa -bed PF00017.bed"
    assert subprocess.check_output(command.split(), text=True).split()[1::2] == segments()


def test_protein_of_two_families_is_written_once(service):
    replies = [service.page(ONE), 204, service.page(result("X1", [(5, 7)], family="pf00018"))]
    assert service.fetch(replies, "pf00017.3", "PF99999", "PF00018", "PF00017") == 0
    assert "no reviewed protein with PF99999" in service.err
    assert Path("PF00017.faa").read_text() == f">X1 Made-up kinase\n{SEQUENCE}\n"
    assert segments() == ["MKW", "DEF", "PQRS"]


def test_nothing_found_is_not_a_success(service):
    assert service.fetch([204]) == 1
    assert "nothing was found" in service.err and not list(Path().iterdir())


def test_running_query_does_not_use_up_the_retries(service):
    assert service.fetch([408] * 5 + [503, b'{"count": 2, "res', 429, service.page(ONE)]) == 0
    assert service.pauses == [61] * 5 + [2, 10, 30]
    assert segments() == ["MKW", "PQRS"]


def test_a_404_can_pass_and_a_cached_408_is_waited_out(service):
    assert service.fetch([404, *[408] * 31, 404, service.page(ONE)]) == 0
    assert sum(service.pauses) > 1800 and segments() == ["MKW", "PQRS"]


def test_an_empty_page_ends_a_family_only_when_all_its_proteins_have_come(service):
    assert service.fetch([service.page(ONE, then="second"), *[204] * 4]) == 1
    assert "with 1 proteins still to come" in service.err and not Path("PF00017.faa").exists()
    assert service.fetch([service.page(TWO, then="third"), 204]) == 0
    assert segments() == ["MKW", "PQRS", "KWCAGN"]


@pytest.mark.parametrize(
    ("reply", "requests", "message"),
    [
        (408, 32, "HTTP Error 408"),
        (500, 4, "HTTP Error 500"),
        (404, 4, "HTTP Error 404"),
        (410, 1, "HTTP Error 410"),
        (b"", 4, "empty"),
        (b"<html>", 4, "not what the InterPro API documents"),
        ({"count": 1, "next": None, "results": [{"metadata": {"accession": "X1"}}]}, 4, "no field 'sequence'"),
        ({"count": 1, "next": None, "results": [result("X1", [(9, 21)])]}, 4, "does not fit X1"),
    ],
)
def test_failing_service_is_not_asked_for_ever(service, reply, requests, message):
    assert service.fetch([reply] * 40) == 1
    assert len(service.asked) == requests and message in service.err.splitlines()[-1]


def test_failed_fetch_keeps_earlier_files_and_resumes(service):
    Path("PF00017.bed").write_text("earlier")
    assert service.fetch([service.page(ONE, then="second"), 403]) == 1
    assert Path("PF00017.bed").read_text() == "earlier" and not Path("PF00017.faa").exists()
    assert service.fetch([service.page(TWO)]) == 0
    assert service.asked == ["/api/second"] and segments() == ["MKW", "PQRS", "KWCAGN"]


def test_limit_stops_the_paging(service):
    assert service.fetch([service.page(ONE, TWO, then="more")], "PF00017", "--unreviewed", "--max-proteins", "1") == 0
    assert len(service.asked) == 1 and "/protein/uniprot/" in service.asked[0] and segments() == ["MKW", "PQRS"]


def test_next_page_is_not_a_local_file(service, tmp_path):
    (tmp_path / "page.json").write_text(json.dumps(service.page(TWO)))
    assert service.fetch([service.page(ONE, then=(tmp_path / "page.json").as_uri())]) == 1
    assert "not on the API's host" in service.err


def test_pages_in_a_circle_end(service):
    assert service.fetch([service.page(ONE, then="again")] * 2) == 1
    assert "circle" in service.err


@pytest.mark.parametrize(
    ("arguments", "code"),
    [("PF00017 SH2", 2), ("PF00017 --unreviewed", 2), ("PF00017 --max-proteins 0", 2), ("PF00017 --bed absent/x", 1)],
)
def test_bad_arguments_cost_no_request(service, arguments, code):
    assert service.fetch([], *arguments.split()) == code and not service.asked
