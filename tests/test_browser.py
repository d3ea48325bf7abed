"""The report, and our files in igv.js, in headless Chromium. igv.js comes from `npm ci` in this folder."""

import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from galaxy.util.sanitize_html import sanitize_html
from playwright.sync_api import expect, sync_playwright
from showcase import ADAPTOR, KINASE, RESULTS, SH2, SH3, SISTER, protein, result, write_scan

from cavscan.analysis.comparison import compare
from cavscan.cli import main
from cavscan.core import Call, Motif, Protein, Region, Result
from cavscan.formats.comparison import comparison_lines
from cavscan.report.page import write_report

expect.set_options(timeout=30_000)
SEQUENCE = RESULTS[0].protein.sequence


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    assert chromium, "these tests need chromium on PATH"
    flags = ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=flags)


@pytest.fixture
def visit(browser):
    """Opens an address. The test fails if the page has an error or asks for anything outside `home`."""
    context, faults = browser.new_context(viewport={"width": 1280, "height": 1200}), []

    def opened(address, home=None):
        def guard(route):
            if route.request.url.startswith(home or address.partition("#")[0]):
                route.continue_()
            else:
                faults.append(route.request.url)
                route.abort()

        page = context.new_page()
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
    assert cells(page)[0] == [*place, "95.5", "2.0e-20", "0.985", "", "SH3 domain"]
    notes = ["", "lost to PF00018", "", "partial: lacks C end", "clan level", "", "nested in PF00069"]
    assert column(page, 9) == notes


def test_numbers_do_not_sort_as_text(page):
    page.get_by_role("button", name="Score").click()
    assert column(page, 6) == ["9.5", "18.0", "30.0", "41.0", "95.5", "120.3", "1000.0"]
    page.get_by_role("button", name="E-value").click()
    page.get_by_role("button", name="E-value").click()
    assert column(page, 7) == ["0.4", "0.02", "1.0e-4", "3.0e-6", "2.0e-20", "1.0e-31", "1.0e-200"]


def test_search_needs_every_word_and_quotes_mean_a_whole_field(page):
    for query, starts in {
        "sh3": ["11", "13", "201"],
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
    expect(page.locator("#description")).to_have_text("90 residues · Nothing to find")
    assert page.locator("#drawing .region").count() == 0


def test_the_pointer_names_the_residue_and_score_at_both_ends_of_a_call(page):
    sh2 = page.locator("#drawing .region").nth(2)
    for residue, score in {70: "-1.0", 71: "6.0", 72: "3.0", 150: "5.0", 151: "-1.0"}.items():
        point(page, sh2, (residue - 70.5) / 80)
        lines = page.locator("#tip").inner_text().splitlines()
        assert lines[0] == f"{SEQUENCE[residue - 1]}{residue}"
        assert f"SH2: {score}" in lines
        assert ("SH2 71-150, score 120.25" in lines) == (71 <= residue <= 150)


def test_a_track_is_drawn_above_zero_exactly_under_its_call(page):
    left, right = (
        page.locator("#drawing .region").nth(2).evaluate("s => [s.getBBox().x, s.getBBox().x + s.getBBox().width]")
    )
    covers = "(path, x) => path.isPointInFill({x, y: path.getBBox().y + path.getBBox().height - 2})"
    above_zero = page.locator("#drawing .track").nth(2)
    assert [above_zero.evaluate(covers, x) for x in (left - 1, left + 1, right - 1, right + 1)] == [0, 1, 1, 0]


def test_zooming_shows_the_right_letters(page):
    page.locator("#drawing .region").nth(2).click()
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
    winner, loser = (page.locator("#drawing .region").nth(i) for i in (0, 1))
    assert loser.get_attribute("stroke-dasharray") and not winner.get_attribute("stroke-dasharray")
    assert loser.bounding_box()["y"] > winner.bounding_box()["y"] + winner.bounding_box()["height"]
    solid = page.locator("#drawing .region").nth(2).get_attribute("fill")
    page.get_by_role("cell", name="enzyme").first.click()
    expect(page.locator("#protein")).to_have_text("enzyme")
    clan, host, nested = page.locator("#drawing .region").all()
    assert clan.get_attribute("stroke") == solid != clan.get_attribute("fill")
    assert nested.bounding_box()["y"] > host.bounding_box()["y"] + host.bounding_box()["height"]


def test_only_accessions_link_to_interpro(page):
    links = dict(page.locator("a").evaluate_all("links => links.map(a => [a.textContent, a.href])"))
    assert links["PF00017"] == "https://www.ebi.ac.uk/interpro/entry/pfam/PF00017/"
    assert links["CL0010"] == "https://www.ebi.ac.uk/interpro/set/pfam/CL0010/"
    assert links[ADAPTOR] == "https://www.ebi.ac.uk/interpro/protein/UniProt/P62993/"
    assert "insert" not in links


def test_calls_from_bed_get_no_made_up_evalue(visit, scan):
    page = ready(visit(report(scan, calls="calls.bed").as_uri()))
    assert column(page, 7) == column(page, 8) == [""] * 7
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
    path = report(scan, "--comparison", scan / "comparison.tsv")
    page = ready(visit(path.as_uri()))
    verdicts = {"agreed": "1", "same clan": "1", "conflicting": "1", "ours only": "3", "theirs only": "1"}
    assert figures(page).items() >= verdicts.items()
    page.get_by_role("button", name="Comparison").click()
    assert [row[:8] for row in cells(page)[:4]] == [
        [ADAPTOR, "agreed", "SH3_1", "11", "60", "SH3_1", "10", "61"],
        [ADAPTOR, "ours only", "SH2", "71", "150", "", "", ""],
        [ADAPTOR, "same clan", "SH3_1", "201", "240", "SH3_2", "199", "240"],
        ["blank", "theirs only", "", "", "", "zf-C2H2", "5", "44"],
    ]
    page.get_by_role("cell", name="blank").click()
    expect(page.locator("#protein")).to_have_text("blank")
    page.locator("#drawing .region").hover()
    expect(page.locator("#tip")).to_contain_text("theirs: zf-C2H2 5-44")
    plain = visit(sanitised(path).as_uri())
    assert ["blank", "theirs only", "", "", "", "5", "44", "zf-C2H2"] in cells(plain, ".rows")


def test_galaxy_keeps_the_tables_and_shows_no_code(visit, scan):
    plain = sanitised(report(scan))
    page = visit(plain.as_uri())
    assert figures(page)["calls"] == "6"
    row = [ADAPTOR, "201", "240", "SH3_1", "PF00018", "9.5", "0.4", "1.000", "partial: lacks C end", "SH3 domain"]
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
    assert [cells(page)[0][n] for n in (0, 3, 6, 10)] == [name, motif.name, "20.0", words]
    assert page.locator("#protein").inner_text() == name
    assert "nested in <u>host</u>" in page.locator("#tip").inner_text()
    plain = visit(sanitised(path).as_uri())
    assert [cells(plain, ".rows")[-1][n] for n in (0, 3, 5, 9)] == [name, motif.name, "20.0", words]
    for each in (page, plain):
        assert each.locator("#title").inner_text() == words
        assert each.locator("i, u, a").count() == 0


@pytest.mark.parametrize("proteins", [[], [Protein("empty", "")]])
def test_a_scan_without_calls_still_gives_a_working_page(visit, tmp_path, proteins):
    page = visit(report(write_scan(tmp_path, [Result(each) for each in proteins])).as_uri())
    expect(page.locator("#count")).to_have_text("1 to 1 of 1" if proteins else "Nothing found")
    expect(page.locator("#description")).to_have_text("0 residues" if proteins else "")
    assert figures(page)["calls"] == "0"


def test_a_proteome_keeps_the_page_small_and_its_last_protein_in_reach(visit, tmp_path):
    results = [result(protein(f"p{i}", 60), Call(f"p{i}", i % 30, 50, SH2, i, 1e-9)) for i in range(20_000)]
    path = tmp_path / "report.html"
    write_report(results, path)
    assert path.stat().st_size < 2_500_000
    page = ready(visit(f"{path.as_uri()}#protein=p19999"))
    assert page.locator("#residues").text_content() == results[-1].protein.sequence
    point(page, page.locator("#drawing .region"), 0.01)
    assert page.locator("#tip").inner_text().splitlines()[1:] == ["SH2 20-50, score 19999", "SH2: 6.0"]
    page.get_by_role("button", name="Next").click()
    assert column(page, 0) == [f"p{i}" for i in range(100, 200)]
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
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(RangeHandler, directory=scan)) as server:
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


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
        "bigwig/PF00017.bw": steps,
    }
