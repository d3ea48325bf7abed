"""The report, and our files in igv.js, in headless Chromium. igv.js comes from `npm ci` in this folder."""

import re
import shutil
import threading
from contextlib import contextmanager
from functools import partial
from http.server import BaseHTTPRequestHandler, SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from browsers import launched_chromium
from galaxy.util.sanitize_html import sanitize_html
from playwright.sync_api import expect
from showcase import ADAPTOR, KINASE, RESULTS, SH2, SH3, SISTER, protein, result, write_scan

from cavscan.analysis.comparison import compare
from cavscan.cli import main
from cavscan.core import Call, Motif, Protein, Region, Result
from cavscan.formats.comparison import comparison_lines
from cavscan.report import numbers
from cavscan.report.page import write_report

expect.set_options(timeout=30_000)
SEQUENCE = RESULTS[0].protein.sequence


@pytest.fixture(scope="module")
def browser():
    with launched_chromium() as launched:
        yield launched


@pytest.fixture
def visit(browser):
    """Opens an address. The test fails if the page has an error or asks for anything outside `home`."""
    context, faults = browser.new_context(viewport={"width": 1280, "height": 1200}), []

    def opened(address, home=None, size=None):
        def guard(route):
            if route.request.url.startswith(home or address.partition("#")[0]):
                route.continue_()
            else:
                faults.append(route.request.url)
                route.abort()

        page = context.new_page()
        if size:
            page.set_viewport_size({"width": size[0], "height": size[1]})
        page.route("**/*", guard)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.goto(address)
        return page

    yield opened
    context.close()
    assert faults == []


@pytest.fixture(scope="module")
def scan(tmp_path_factory):
    return write_scan(tmp_path_factory.mktemp("scan"), tracks=("tracks", "bigwig"))


def report(folder, *options, calls="calls.tsv"):
    out = folder / "report.html"
    inputs = [folder / calls, "--proteins", folder / "proteins.faa", "--tracks", folder / "tracks"]
    assert main(["report", *map(str, [*inputs, *options, "--out", out])]) == 0
    return out


def ready(page):
    expect(page.locator("#viewer")).to_be_visible()
    return page


@pytest.fixture
def page(visit, scan):
    return ready(visit(report(scan).as_uri()))


def cells(page, table="#rows"):
    return page.locator(f"{table} > tbody > tr").evaluate_all(
        "rows => rows.map(row => [...row.cells].map(cell => cell.textContent))"
    )


def column(page, index):
    return [row[index] for row in cells(page)]


def figures(page):
    tiles = (tile.split("\n") for tile in page.locator("#summary td").all_inner_texts())
    return {name: number for number, name in tiles}


def point(page, shape, share):
    """Moves the pointer to a share of a shape's width."""
    box = shape.bounding_box()
    page.mouse.move(box["x"] + box["width"] * share, box["y"] + box["height"] / 2)


def sanitised(path):
    plain = path.with_name("galaxy.html")
    plain.write_text(sanitize_html(path.read_text()), "utf-8")
    return plain


def test_losers_are_not_counted_as_calls(page):
    counts = {"proteins": "3", "with a call": "2", "calls": "6", "motifs": "4"}
    assert figures(page) == counts | {"partial": "1", "at clan level": "1", "nested": "1", "loser": "1"}
    page.get_by_role("button", name="Motifs").click()
    assert [[row[0], *row[3:5]] for row in cells(page)][:2] == [["SH2", "2", "2"], ["SH3_1", "2", "1"]]


def test_the_table_is_one_based_and_marks_doubtful_calls(page):
    place = [ADAPTOR, "11", "60", "SH3_1", "PF00018", "CL0010"]
    assert cells(page)[0] == [*place, "95.50", "2e-20", "0.985", "1.000", "", "SH3 domain"]
    notes = ["", "", "partial: lacks C end", "clan level", "", "nested in PF00069"]
    assert column(page, 10) == notes


def test_numbers_do_not_sort_as_text(page):
    page.get_by_label("Show losers").check()
    page.get_by_role("button", name="Score").click()
    assert column(page, 6) == ["9.50", "18.00", "30.00", "41.00", "95.50", "120.25", "1000.00"]
    page.get_by_role("button", name="E-value").click()
    page.get_by_role("button", name="E-value").click()
    assert column(page, 7) == ["0.4", "0.02", "0.0001", "3e-06", "2e-20", "1e-31", "1e-200"]


def test_search_needs_every_word_and_quotes_mean_a_whole_field(page):
    for query, starts in {
        "sh3": ["11", "201"],
        "sh2 GROWTH": ["71"],
        '"SH3 domain"': ["11", "201"],
        "partial": ["201"],
        "(.*": [],
    }.items():
        page.fill("#search", query)
        assert column(page, 1) == starts, query


def test_a_protein_without_calls_can_be_found_and_opened(page):
    page.get_by_role("button", name="Proteins").click()
    page.fill("#search", "nothing")
    page.locator("#rows tbody tr").press("Enter")
    expect(page.locator("#description")).to_have_text("90 residues · Nothing to find · no call")
    assert page.locator("#drawing .region").count() == 0


def test_a_protein_that_no_file_shows_to_be_scanned_is_not_said_to_have_no_calls(visit, scan):
    out = scan / "alone.html"
    assert main(["report", *map(str, [scan / "calls.tsv", "--proteins", scan / "proteins.faa", "--out", out])]) == 0
    page = ready(visit(out.as_uri()))
    assert figures(page)["proteins with a call"] == "2" and "proteins" not in figures(page)
    page.get_by_role("button", name="Proteins").click()
    assert column(page, 2) == ["3", "unknown", "3"]


def test_the_pointer_names_the_residue_and_score_at_both_ends_of_a_call(page):
    sh2 = page.locator("#drawing .region").nth(1)
    for residue, score in {70: "-1.0", 71: "6.0", 72: "3.0", 150: "5.0", 151: "-1.0"}.items():
        point(page, sh2, (residue - 70.5) / 80)
        lines = page.locator("#tip").inner_text().splitlines()
        assert lines[0] == f"{SEQUENCE[residue - 1]}{residue}"
        assert f"SH2: {score}" in lines
        assert ("SH2 71-150, score 120.25" in lines) == (71 <= residue <= 150)


def test_a_track_is_drawn_above_zero_exactly_under_its_call(page):
    left, right = (
        page.locator("#drawing .region").nth(1).evaluate("s => [s.getBBox().x, s.getBBox().x + s.getBBox().width]")
    )
    covers = "(path, x) => path.isPointInFill({x, y: path.getBBox().y + path.getBBox().height - 2})"
    above_zero = page.locator("#drawing .track").nth(2)
    assert [above_zero.evaluate(covers, x) for x in (left - 1, left + 1, right - 1, right + 1)] == [0, 1, 1, 0]


def test_zooming_shows_the_right_letters(page):
    page.locator("#drawing .region").nth(1).click()
    assert "".join(page.locator("#drawing .letter").all_text_contents()) == SEQUENCE[70:150]
    sh2 = page.locator("#drawing .region")
    point(page, sh2, 10.5 / 80)
    page.mouse.down()
    point(page, sh2, 19.5 / 80)
    page.mouse.up()
    assert page.locator("#residues").text_content() == SEQUENCE[80:90]
    page.get_by_role("button", name="Whole protein").click()
    assert page.locator("#residues").text_content() == SEQUENCE


def test_nested_losing_and_clan_level_calls_look_different(page):
    page.get_by_label("Show losers").check()
    winner, loser = (page.locator("#drawing .region").nth(i) for i in (0, 1))
    assert loser.get_attribute("stroke-dasharray") and not winner.get_attribute("stroke-dasharray")
    assert loser.bounding_box()["y"] > winner.bounding_box()["y"] + winner.bounding_box()["height"]
    solid = page.locator("#drawing .region").nth(2).get_attribute("fill")
    page.get_by_role("cell", name="enzyme").first.click()
    expect(page.locator("#protein")).to_have_text("enzyme")
    page.get_by_role("button", name="Whole protein").click()
    clan, host, nested = page.locator("#drawing .region").all()
    assert clan.get_attribute("stroke") == solid != clan.get_attribute("fill")
    assert nested.bounding_box()["y"] > host.bounding_box()["y"] + host.bounding_box()["height"]


def test_a_weak_candidate_is_marked_and_a_narrow_box_is_named_beside_it(visit, tmp_path):
    sites = [
        Call("p", start, start + 8, Motif("PIP"), 47, 170, probability=chance, presence=chance)
        for start, chance in [(20, 0.11), (890, 0.8)]
    ]
    page = ready(visit(report(write_scan(tmp_path, [result(protein("p", 900), *sites)])).as_uri()))
    assert figures(page)["weak candidate"] == "1" and column(page, 10) == ["weak candidate", ""]
    weak, strong = page.locator("#drawing .region").all()
    assert weak.get_attribute("stroke") == strong.get_attribute("fill") != weak.get_attribute("fill")
    first, second = (label.bounding_box()["x"] for label in page.locator("#drawing .beside").all())
    assert 0 < first - weak.bounding_box()["x"] < 40 and 0 < strong.bounding_box()["x"] - second < 40


def test_only_accessions_link_to_interpro(page):
    links = dict(page.locator("a").evaluate_all("links => links.map(a => [a.textContent, a.href])"))
    assert links["PF00017"] == "https://www.ebi.ac.uk/interpro/entry/pfam/PF00017/"
    assert links["CL0010"] == "https://www.ebi.ac.uk/interpro/set/pfam/CL0010/"
    assert links[ADAPTOR] == "https://www.ebi.ac.uk/interpro/protein/UniProt/P62993/"
    assert "insert" not in links


def test_a_clicked_row_lets_tab_move_on_and_text_be_copied(page):
    page.get_by_role("cell", name="Pkinase").click()
    page.keyboard.press("Tab")
    expect(page.get_by_role("link", name="PF00069")).to_be_focused()
    page.get_by_role("cell", name="insert").first.dblclick(position={"x": 40, "y": 15})
    page.keyboard.press("ControlOrMeta+C")
    page.locator("#search").press("ControlOrMeta+V")
    assert page.input_value("#search").strip() == "insert"


def test_limits_filter_the_tables_and_the_viewer(page):
    page.get_by_label("Probability").fill("0.99")
    assert column(page, 1) == ["71", "201", "1", "101", "201"]
    page.get_by_label("E-value").fill("1e-31")
    assert column(page, 7) == ["1e-31", "1e-200"]
    assert page.locator("#drawing .region").count() == 1
    page.get_by_role("button", name="Motifs").click()
    assert [[row[0], row[3]] for row in cells(page)] == [["SH2", "1"], ["Pkinase", "1"]]
    page.locator("#tabs").get_by_role("button", name="Proteins").click()
    assert column(page, 2) == ["1", "0", "1"]
    page.get_by_label("E-value").fill("1e-")
    expect(page.get_by_label("E-value")).to_have_attribute("aria-invalid", "true")
    assert column(page, 2) == ["2", "0", "3"]


def downloads(page):
    """By the suffix that `write_scan` gives each format, the downloaded bytes."""
    saved = {}
    for name, suffix in {"TSV": "tsv", "BED": "bed", "FASTA": "domains"}.items():
        with page.expect_download() as download:
            page.get_by_role("button", name=name, exact=True).click()
        saved[suffix] = download.value.path().read_bytes()
    return saved


def written(folder):
    return {suffix: (folder / f"calls.{suffix}").read_bytes() for suffix in ("tsv", "bed", "domains")}


@pytest.mark.parametrize("calls", ["calls.tsv", "calls.gff3"])
def test_downloading_everything_gives_the_scans_own_files(visit, scan, calls):
    page = ready(visit(report(scan, calls=calls).as_uri()))
    page.get_by_label("Show losers").check()
    page.get_by_role("button", name="Score").click()
    saved, wanted = downloads(page), written(scan)
    saved["domains"], losers = re.subn(rb">.*lost_to=.*\n[^>]*", b"", saved["domains"])
    assert saved == wanted and losers == 1


def test_a_download_is_what_a_scan_of_the_shown_calls_would_write(visit, tmp_path):
    odd = Motif("=odd", "β name", "-a formula?")
    results = [
        result(protein(f"p{i}", 90), Call(f"p{i}", 0, 70, (odd, SH2)[i % 2], 9, float(f"1e-{i}"))) for i in range(301)
    ]
    page = ready(visit(report(write_scan(tmp_path, results)).as_uri()))
    page.get_by_label("E-value").fill("1e-300")
    assert column(page, 0) == ["p300"]
    page.get_by_label("E-value").fill("1e-5")
    page.fill("#search", "formula")
    expect(page.locator("#offer")).to_have_text("Download 148 calls as")
    (tmp_path / "shown").mkdir()
    wanted = written(write_scan(tmp_path / "shown", results[6::2]))
    assert downloads(page) == wanted
    page.get_by_role("button", name="Proteins").click()
    assert downloads(page) == wanted


def test_any_number_of_the_tsv_can_be_shown_and_filtered(visit, scan, monkeypatch):
    monkeypatch.setattr(numbers, "NUMBERS", (*numbers.NUMBERS, numbers.Number("end", "Last", "lower", "100")))
    page = ready(visit(report(scan).as_uri()))
    page.get_by_label("Last").fill("150")
    assert column(page, -3) == ["60", "150", "80"]


def test_back_and_forward_move_between_the_opened_proteins(page):
    page.get_by_role("button", name="Proteins").click()
    for name in ("enzyme", "blank", "blank"):
        page.get_by_role("cell", name=name).click()
        expect(page.locator("#protein")).to_have_text(name)
    for move, name in [(page.go_back, "enzyme"), (page.go_back, ADAPTOR), (page.go_forward, "enzyme")]:
        move()
        expect(page.locator("#protein")).to_have_text(name)
    expect(page.locator("#rows .chosen")).to_contain_text("enzyme")


def test_a_link_opens_its_own_protein_or_says_why_not(visit, tmp_path):
    ids = ["first", "sp|P06239|LCK_HUMAN", "sp|P1|A+B", "P62993", "first|copy"]
    address = report(write_scan(tmp_path, [Result(protein(name, 30)) for name in ids])).as_uri()
    page = visit(f"{address}#protein=P0623")
    expect(page.locator("#notice")).to_have_text("Protein P0623 was not found in this report.")
    expect(page.locator("#viewer")).to_be_hidden()
    for name, meant in {"P06239": 1, "first": 0, "A+B": 2, "sp|P62993|GRB2_HUMAN": 3, "LCK_HUMAN": 1}.items():
        page.goto(f"{address}#protein={name}")
        expect(page.locator("#protein")).to_have_text(ids[meant])
        expect(page.locator("#notice")).to_be_hidden()
    page.goto(f"{address}#protein=sp")
    expect(page.locator("#notice")).to_have_text("sp matches 2 proteins: sp|P06239|LCK_HUMAN, sp|P1|A+B")
    expect(page.locator("#viewer")).to_be_hidden()


@pytest.mark.parametrize("size", [(1280, 720), (360, 640)])
def test_a_linked_protein_is_in_view(visit, tmp_path, size):
    results = [result(protein(f"p{i}", 60), Call(f"p{i}", 5, 50, SH2, 20)) for i in range(300)]
    write_report(results, tmp_path / "report.html")
    page = ready(visit(f"{(tmp_path / 'report.html').as_uri()}#protein=p270", size=size))
    expect(page.locator("#viewer")).to_be_in_viewport(ratio=0.99)
    assert page.evaluate("document.documentElement.scrollWidth") <= size[0]
    page.locator("#rows").locator("..").scroll_into_view_if_needed()
    expect(page.locator("#rows .chosen").get_by_role("cell", name="p270")).to_be_in_viewport(ratio=0.9)


def test_losers_and_their_tracks_show_only_on_request(page):
    def shown():
        return [len(cells(page)), *(page.locator(f"#drawing .{kind}").count() for kind in ("region", "track"))]

    assert shown() == [6, 3, 2 * 2]
    page.get_by_label("Show losers").check()
    assert shown() == [7, 4, 2 * 3]
    expect(page.locator("#rows .lost")).to_contain_text("lost to PF00018")


def test_a_calls_row_zooms_to_that_call_and_the_address_keeps_the_zoom(page):
    page.get_by_role("cell", name="lacks C").click()
    expect(page.locator("#residues")).to_have_text(SEQUENCE[200:240])
    assert page.url.endswith("&residues=201-240")
    page.reload()
    expect(page.locator("#residues")).to_have_text(SEQUENCE[200:240])
    expect(page.locator("#rows .chosen")).to_contain_text("partial")
    page.get_by_role("button", name="Whole protein").click()
    assert "residues" not in page.url
    page.get_by_role("cell", name="lacks C").click()
    expect(page.locator("#residues")).to_have_text(SEQUENCE[200:240])
    page.goto(page.url.replace("201-240", "201-241"))
    expect(page.locator("#residues")).to_have_text(SEQUENCE)


def test_calls_from_bed_get_no_made_up_evalue(visit, scan):
    page = ready(visit(report(scan, calls="calls.bed").as_uri()))
    assert page.locator("#rows th").all_inner_texts()[-3:] == ["Score", "Notes", "Description"]
    assert page.locator("#limits input").count() == 1
    expect(page.locator("#downloads")).to_be_hidden()  # they would hold made-up fields, and a score scaled twice
    assert figures(page)["loser"] == "1"


def test_a_comparison_shows_both_sides_with_and_without_scripts(visit, scan):
    theirs = [
        Region(ADAPTOR, 9, 61, SH3, 70),
        Region(ADAPTOR, 198, 240, SISTER, 20),
        Region("blank", 4, 44, Motif("PF00096", "zf-C2H2"), 25),
        Region("enzyme", 0, 75, KINASE, 22),
    ]
    pairs = compare([call for each in RESULTS for call in each.calls], theirs)
    (scan / "comparison.tsv").write_text("".join(comparison_lines(pairs)))
    path = report(scan, "--comparison", scan / "comparison.tsv", "--other-tool", "<HMMER>")
    page = ready(visit(path.as_uri()))
    verdicts = {"agreed": "1", "same clan": "1", "conflicting": "1", "cavscan only": "3", "<HMMER> only": "1"}
    assert figures(page).items() >= verdicts.items()
    page.get_by_role("button", name="Comparison").click()
    assert [row[:8] for row in cells(page)[:4]] == [
        [ADAPTOR, "agreed", "SH3_1", "11", "60", "SH3_1", "10", "61"],
        [ADAPTOR, "cavscan only", "SH2", "71", "150", "", "", ""],
        [ADAPTOR, "same clan", "SH3_1", "201", "240", "SH3_2", "199", "240"],
        ["blank", "<HMMER> only", "", "", "", "zf-C2H2", "5", "44"],
    ]
    assert page.locator("#rows th").all_inner_texts()[2:6] == ["cavscan", "Start", "End", "<HMMER>"]
    page.get_by_role("cell", name="blank").click()
    expect(page.locator("#protein")).to_have_text("blank")
    assert page.locator("#drawing > [font-weight]").all_text_contents() == ["cavscan", "<HMMER>"]
    page.locator("#drawing .region").hover()
    expect(page.locator("#tip")).to_contain_text("<HMMER>: zf-C2H2 5-44")
    plain = visit(sanitised(path).as_uri())
    assert ["blank", "<HMMER> only", "", "", "", "5", "44", "zf-C2H2"] in cells(plain, ".rows")
    for each in (page, plain):
        words = each.locator("body").inner_text()
        assert "compares cavscan with <HMMER>" in words and not {"ours", "theirs"} & set(words.lower().split())


@contextmanager
def serving(handler):
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


@pytest.fixture
def galaxy(visit, scan):
    """Opens the report as Galaxy's eye icon does: in a frame, with the headers of its `display_data`."""
    source = report(scan).read_text()
    versions = {
        "allowed": (source, {"content-type": "text/html"}),
        "source": (source, {"content-type": "text/plain", "x-sanitized-tool-id": "cavscan_report"}),
        "stripped": (sanitize_html(source), {"content-type": "text/html"}),
    }

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            _, version, *dataset = self.path.split("/")
            frame = (
                f'<link rel="icon" href="data:,"><iframe width=900 height=600 src="{version}/display/?preview=True">'
            )
            body, headers = versions[version] if dataset else (frame, {"content-type": "text/html"})
            self.send_response(200)
            for header in {**headers, "X-Content-Type-Options": "nosniff", "X-Frame-Options": "SAMEORIGIN"}.items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(body.encode())

    with serving(Handler) as home:
        yield lambda version: visit(home + version, home).frames[1]


def test_a_galaxy_that_allows_scripts_shows_the_whole_report(galaxy, scan):
    frame = ready(galaxy("allowed"))
    frame.get_by_role("cell", name="Pkinase").click()
    expect(frame.locator("#span")).to_have_text("Sequence of 101-380")
    expect(frame.locator("#drawing")).to_be_in_viewport()
    frame.evaluate("history.back()")
    expect(frame.locator("#protein")).to_have_text(ADAPTOR)
    with frame.page.expect_download() as download:
        frame.get_by_role("button", name="FASTA").click()
    assert download.value.path().read_bytes() == (scan / "calls.domains").read_bytes()


def test_a_galaxy_that_shows_the_source_opens_with_the_calls(galaxy):
    top = [" ".join(line.split()) for line in galaxy("source").locator("body").inner_text().splitlines()[:20]]
    assert {"Calls: 6", f"{ADAPTOR} 201 240 SH3_1 PF00018 9.50 0.4 1.000 1.000 partial: lacks C end"} <= set(top)


def test_a_galaxy_that_strips_scripts_keeps_the_tables_and_shows_no_code(galaxy):
    page = galaxy("stripped")
    assert figures(page)["calls"] == "6"
    row = [ADAPTOR, "201", "240", "SH3_1", "PF00018", "9.50", "0.4", "1.000", "1.000"]
    row += ["partial: lacks C end", "SH3 domain"]
    assert row in cells(page, ".rows")
    assert ["SH2", "PF00017", "2", "SH2 domain"] in cells(page, ".rows")
    assert "{" not in page.locator("body").text_content()
    assert page.locator("button:visible, input:visible").count() == 0


def test_markup_in_names_stays_text(visit, tmp_path):
    name, words = "<b>é&amp;\"'#%</script>", '<i>β</i> --> <!-- $title "quoted" &lt;'
    motif = Motif('PF00017"><u>x</u>', "<u>name</u>", words, "<u>clan</u>")
    write_scan(tmp_path, [result(protein(name, 60, words), Call(name, 0, 60, motif, 20.0, nested_in="<u>host</u>"))])
    path = report(tmp_path, "--title", words)
    page = ready(visit(path.as_uri()))
    page.locator("#rows tbody tr").click()
    ready(page.reload() and page).locator("#drawing .region").hover()
    assert [cells(page)[0][n] for n in (0, 3, 6, 11)] == [name, motif.name, "20.00", words]
    assert page.locator("#protein").inner_text() == name
    assert "nested in <u>host</u>" in page.locator("#tip").inner_text()
    plain = visit(sanitised(path).as_uri())
    assert [cells(plain, ".rows")[-1][n] for n in (0, 3, 5, 10)] == [name, motif.name, "20.00", words]
    for each in (page, plain):
        assert each.locator("#title").inner_text() == words
        assert each.locator("i, u, a").count() == 0


@pytest.mark.parametrize("proteins", [[], [Protein("empty", "")]])
def test_a_scan_without_calls_still_gives_a_working_page(visit, tmp_path, proteins):
    page = visit(report(write_scan(tmp_path, [Result(each) for each in proteins])).as_uri())
    expect(page.locator("#count")).to_have_text("1 to 1 of 1" if proteins else "Nothing found")
    expect(page.locator("#description")).to_have_text("0 residues · no call" if proteins else "")
    assert figures(page)["calls"] == "0"


def test_a_proteome_keeps_the_page_small_and_its_last_protein_in_reach(visit, tmp_path):
    results = [result(protein(f"p{i}", 60), Call(f"p{i}", i % 30, 50, SH2, i, 1e-9)) for i in range(20_000)]
    path = tmp_path / "report.html"
    write_report(results, path)
    assert path.stat().st_size < 3_000_000
    page = ready(visit(f"{path.as_uri()}#protein=p19999"))
    assert page.locator("#residues").text_content() == results[-1].protein.sequence
    point(page, page.locator("#drawing .region"), 0.01)
    assert page.locator("#tip").inner_text().splitlines()[1:] == ["SH2 20-50, score 19999", "SH2: 6.0"]
    page.get_by_role("button", name="Previous").click()
    assert column(page, 0) == [f"p{i}" for i in range(19_800, 19_900)]
    page.get_by_role("button", name="Next").click()
    assert column(page, 0)[-1] == "p19999"
    page.fill("#search", "p19998")
    assert column(page, 0) == ["p19998"]
    plain = sanitised(path)
    assert plain.stat().st_size < 500_000
    assert "The first 500 of 20,000" in plain.read_text()


class RangeHandler(SimpleHTTPRequestHandler):
    """igv.js reads a bigWig in pieces."""

    def do_GET(self):
        if "Range" not in self.headers:
            return super().do_GET()
        content = Path(self.translate_path(self.path)).read_bytes()
        first, last = map(int, self.headers["Range"].removeprefix("bytes=").split("-"))
        piece = content[first : last + 1]
        self.send_response(206)
        self.send_header("Content-Range", f"bytes {first}-{first + len(piece) - 1}/{len(content)}")
        self.end_headers()
        self.wfile.write(piece)


@pytest.fixture
def server(scan):
    shutil.copy(Path(__file__).parent / "node_modules/igv/dist/igv.min.js", scan)
    with serving(partial(RangeHandler, directory=scan)) as home:
        yield home


def test_igv_puts_a_call_and_its_track_on_the_right_residues(visit, scan, server):
    manual = (Path(__file__).parents[1] / "docs/viewing.md").read_text()
    recipe = manual.partition("```html\n")[2].partition("```")[0]
    recipe = recipe.replace("sp|Q9NHV9|VAV_DROME:1-793", f"{ADAPTOR}:1-240").replace(
        "igv.createBrowser", "shown = igv.createBrowser"
    )
    (scan / "igv.html").write_text(f'<!DOCTYPE html><link rel="icon" href="data:,">{recipe}')
    page = visit(f"{server}igv.html", home=server)
    seen = page.evaluate(
        """async (id) => {
            const browser = await shown;
            await browser.loadTrack({ url: "bigwig/PF00017.bw" });
            const seen = { residues: await browser.genome.getSequence(id, 70, 150) };
            for (const { track, viewports: [viewport] } of browser.trackViews) {
                if (!track.config?.url) continue;
                const features = viewport.cachedFeatures.filter(({ chr }) => chr === id);
                seen[track.config.url] = features.map(({ start, end, name, value }) => [start, end, name ?? value]);
            }
            return seen;
        }""",
        ADAPTOR,
    )
    steps = [[0, 70, -1], [70, 71, 6], [71, 149, 3], [149, 150, 5], [150, 240, -1]]
    calls = RESULTS[0].calls
    assert seen == {
        "residues": SEQUENCE[70:150],
        "calls.bed": [[call.start, call.end, f"{call.motif.id}|{call.motif.name}"] for call in calls],
        "calls.gff3": [[call.start, call.end, call.motif.name] for call in calls],
        "tracks/PF00017.bedgraph": steps,
        "bigwig/PF00017.bw": [[at, at + 1, value] for start, end, value in steps for at in range(start, end)],
    }
