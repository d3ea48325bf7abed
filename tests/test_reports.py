"""The pages of scan, search, train and discover, each in Chromium and in Firefox."""

import browsers
import made_pages
import pypdfium2
import pytest
from browsers import until
from made_pages import HITS, HOSTILE, RANKINGS, TRINITY, UNIPROT
from showcase import ADAPTOR, RESULTS

from cavscan.formats import hits
from cavscan.formats.aligned import a3m, member
from cavscan.report.hits import write_hits_report
from cavscan.report.motifs import write_motifs_report

PAGES = "scan", "search", "train", "discover"
FIRST_TABS = {"scan": "calls", "search": "hits", "train": "examples", "discover": "instances"}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    for name in PAGES:
        getattr(made_pages, name)(folder)
    return folder


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def browser(request, tmp_path_factory):
    with getattr(browsers, request.param)(tmp_path_factory.mktemp(request.param)) as opened:
        yield opened


@pytest.fixture
def visit(browser, folder):
    return lambda name, *address, **size: browser.open(folder / f"{name}.html", *address, **size) or browser


def listed(page):
    return [*zip(page.column("Protein"), page.column("Start"), strict=True)]


def test_back_and_forward_keep_the_tab_the_search_and_the_limits(visit):
    def step(way, tab, rows):
        page.value(f"history.{way}()")
        until(lambda: page.text("#tabs [aria-pressed=true]") == tab and len(page.texts("#rows tbody tr")) == rows)

    page = visit("scan")
    page.fill("evalue", "1e-10")
    page.click("#tabs button", "Motifs")
    page.click("#rows td", "SH3_1")
    assert listed(page) == [(ADAPTOR, "11")]
    page.click("#drawing .region")
    page.shows("#span", "11-60")
    page.value("history.back()")
    page.shows("#span", "1-240")
    step("back", "Motifs", 3)
    step("back", "Calls", 3)
    step("forward", "Motifs", 3)
    step("forward", "Calls", 1)
    page = visit("scan", page.value("location.hash")[1:])
    assert page.value("[...document.querySelectorAll('[name=search], [name=evalue]')].map(e => e.value)") == [
        "PF00018",
        "1e-10",
    ]


def test_a_limit_leaves_hmmers_hit_and_the_download_has_both_sides(visit):
    page = visit("scan", "tab=comparison&search=P62993")
    assert page.column("Verdict") == ["agreed", "cavscan only", "agreed"]
    page.fill("score", "100")
    alone = "HMMER onlythe limits hide our call"
    assert page.column("Verdict") == [alone, "cavscan only", alone]
    page.fill("score", "50")
    header, *rows = (line.split("\t") for line in page.download("TSV").splitlines())
    saved = [[row[header.index(name)] for name in ("verdict", "our_start", "their_start")] for row in rows]
    assert saved == [["agreed", "11", "10"], ["ours_only", "71", ""], ["theirs_only", "", "199"]]


def test_ids_are_found_as_people_paste_them(visit):
    page = visit("scan")
    for text, wanted in {
        "PF00069": [("enzyme", "101")],  # and not the call that is nested in it
        "PF00069.32": [("enzyme", "101")],
        "sp|O15230|LAMA5_HUMAN": [("O15230", "1")],
        "p1\np2, p33;O15230\nQ99999": [("O15230", "1"), ("p1", "1"), ("p2", "1"), ("p33", "1")],
        "P62993 enzyme PF00017": [(ADAPTOR, "71"), ("enzyme", "1")],
        "P62993 PF99999": [],
    }.items():
        page.fill("search", text)
        assert listed(page) == wanted, text


def test_limits_are_read_as_people_write_them_or_refused_in_words(visit):
    page = visit("scan", "search=P62993%20enzyme")
    page.fill("score", "1,000")
    assert page.column("Score") == ["1000.00"]
    page.fill("score", "95,6")
    assert page.column("Score") == ["120.25", "1000.00"]
    page.fill("score", "90%")
    assert "90% is no number" in page.text("#why") and len(listed(page)) == 6
    page.fill("probability", "99%")
    assert len(listed(page)) == 5
    page.fill("probability", "99")
    assert "99 is no share from 0" in page.text("#why")


def test_the_page_and_its_table_say_what_the_scan_was_made_with(visit, folder):
    page = visit("scan", "losers=yes")
    assert "Scanned with mine-1 presence=0.5." in page.text("#summary")
    assert page.download("TSV") == (folder / "calls.tsv").read_text()


def test_a_fasta_of_losers_has_their_residues(visit):
    header, residues = visit("scan", "losers=yes&search=PF07653").download("FASTA").splitlines()
    assert header.endswith("lost_to=PF00018") and residues == RESULTS[0].protein.sequence[12:62]


def test_no_call_is_told_from_a_typo_and_from_a_limit(visit):
    page = visit("scan", "score=500&protein=P62993")
    assert "3 calls hidden by the limits" in page.text("#description")
    for text, why in {
        "blank": "In this report, with no call: blank.",
        "blnak": "Not in this report: blnak.",
        "P62993": "The limits hide 3 rows.",
    }.items():
        page.fill("search", text)
        assert (page.text("#count"), page.text("#why")) == ("Nothing found", why)


def test_a_drag_may_leave_the_drawing_and_the_view_pans(visit):
    page = visit("scan")
    call, whole = page.box("#drawing .region:nth-of-type(2)"), page.box("#drawing")
    residue, y = call["width"] / 80, page.box("#drawing .region")["y"] + 5
    page.drag([(call["x"] + residue * 50.5, y), (whole["right"] + 12, whole["y"] - 30)])
    page.shows("#span", "121-240")
    page.click("#left")
    page.shows("#span", "61-180")
    page.drag([(call["x"], y), (call["x"] + residue * 20, y)], shift=True)
    page.shows("#span", "51-170")
    page.press("ArrowRight")
    page.shows("#span", "111-230")


def test_the_tooltip_stays_on_a_narrow_page(visit):
    page = visit("scan", "protein=O15230", width=500)
    page.box("#drawing")
    call = page.box("#drawing .region")
    for share in 0.1, 0.5, 0.6, 0.95:
        page.drag([(call["x"] + share * call["width"], call["y"] + 9)], press=False)
        tip = page.box("#tip")
        assert tip["width"] > 300 and tip["left"] >= 0 and tip["right"] <= 500


def test_one_querys_significant_hits_are_saved_as_a_search_writes_them(visit):
    page = visit("search", "tab=hits")
    assert page.value("document.querySelector('#downloads button:last-child').disabled")
    page.click("#tabs button", "Queries")
    page.click("#rows td", "first")
    page.click("[name=only]")
    page.click("#rows th button", "Start")
    assert listed(page) == [(TRINITY, "6"), (UNIPROT, "12345")] and page.text("#why") == "The limits hide 121 rows."
    ranking, rows = RANKINGS[0], hits.tsv(RANKINGS[0]).splitlines(keepends=True)
    assert page.download("TSV") == "".join([hits.HEADER, *rows[:2]])
    assert page.download("A3M") == "".join(a3m(ranking.motif, ranking.consensus, [*map(member, HITS[:2])]))
    records = [each.split("\n") for each in page.download("FASTA").split(">")[1:]]
    assert ["".join(each[1:]) for each in records] == [hit.protein.sequence[hit.start : hit.end] for hit in HITS[:2]]


def test_a_search_lists_every_query_and_finds_a_protein(visit):
    page = visit("search", "query=first")
    page.click("#tabs button", "Queries")
    assert page.column("Query") == ["first", "lonely", HOSTILE] and page.column("Hits") == ["123", "no hit", "1"]
    page.fill("search", "A0A0G2JZ79")
    assert page.column("Query") == ["first"]
    page.click("#tabs button", "Hits")
    whole, bar = page.box("#rows td svg"), page.box("#rows .region")
    assert listed(page) == [(UNIPROT, "12345")] and bar["width"] == pytest.approx(whole["width"], abs=2)
    page.fill("search", TRINITY)
    assert page.box("#rows .region")["width"] == pytest.approx(whole["width"] / 2, abs=2)
    page.fill("search", "borderline")
    assert (page.column("E-value"), page.column("Notes")) == (["0.011"], ["not significant"])


def test_a_link_opens_a_hit_by_its_ids_with_its_whole_alignment(visit):
    page = visit("search", "tab=hits")
    page.click("#rows td", TRINITY)
    page.shows("#pair", TRINITY)
    address = page.value("location.hash")[1:]
    assert address == f"tab=hits&protein={TRINITY}&residues=6-154&of=first"
    page = visit("search", address)
    upper, lower = (page.texts(f"#pair tr:nth-child({row}) td:nth-child(3)") for row in (2, 3))
    assert ("".join(upper), "".join(lower)) == HITS[1].rows()
    assert page.texts("#pair tr:nth-child(2) td:nth-child(2)")[0] == "151" and page.texts("#pair td")[-1] == "154"
    assert page.texts("#pair td:nth-child(3)")[0].startswith("      160|        170|")  # past the insertion of two
    assert visit("search", "query=nobody").text("#notice") == "Query nobody was not found in this report."


def test_without_scripts_a_search_says_what_its_hits_are(tmp_path):
    write_hits_report(RANKINGS, tmp_path / "hits.html")
    preface, page = (tmp_path / "hits.html").read_text("utf-8").split("-->", 1)
    assert "Putative serine" in next(line for line in preface.splitlines() if UNIPROT in line)
    assert f">{made_pages.WORDS}</td>" in page and HOSTILE not in page


def test_a_run_that_found_nothing_gives_a_working_page(browser, folder):
    write_hits_report([], folder / "no-hit.html", all_queries=False)
    write_motifs_report([], folder / "no-motif.html", "", [], checked=True)
    for name in "no-hit", "no-motif":
        browser.goto((folder / f"{name}.html").as_uri())
        browser.shows("#count", "Nothing found")
        browser.click("#tabs button")
        assert browser.text("#offer").startswith("Download 0") and browser.text("#count") == "Nothing found"


def test_a_query_is_chosen_from_the_list(visit):
    page = visit("search")
    page.value("document.querySelector('select').focus()")
    page.press("ArrowDown")
    page.shows("#count", "1 to 100 of 123")
    assert page.value("location.hash") == "#query=first&tab=hits"


def test_a_training_opens_with_its_verdict_and_lists_each_example(visit):
    page = visit("train")
    assert page.texts("#summary p")[0].startswith("Do not rely on") and "1 of its 3" in page.text("#summary")
    assert page.column("Notes") == ["found", "missedoutlier", "missedoutlier"]
    assert page.texts("#alignment td:first-child") == ["", "consensus", UNIPROT, TRINITY, HOSTILE]
    segment, row = made_pages.protein(UNIPROT, 200).sequence[100:], page.texts("#alignment td:nth-child(3)")[2]
    assert row.startswith(segment[:5] + segment[7].lower() + segment[8:20]) and row.endswith("--")
    assert page.value("document.querySelector('#viewer img').naturalWidth") > 300
    page.fill("search", "missed")
    assert [line.split("\t")[-2:] for line in page.download("TSV").splitlines()[1:]] == [["missed", "yes"]] * 2


def test_a_discovery_draws_a_repeat_on_one_protein_and_wraps_its_alignment(visit):
    page = visit("discover", "motif=motif2", width=800)
    blocks = page.value("[...document.querySelectorAll('#alignment table')].map(b => b.rows.length)")
    assert blocks == [7] * len(blocks) and len(blocks) > 1 and "130|" in page.text("#alignment")
    assert "Known families: not checked" in page.text("#viewer")
    page.click("[name=only]")
    page.click("#tabs button", "Proteins")
    assert (page.column("Protein"), page.column("Length")) == ([UNIPROT, TRINITY], ["900", "900"])
    whole, copies = page.box("#rows svg"), [page.box(f"#rows .region:nth-of-type({n})") for n in (1, 2, 3)]
    assert [(each["x"] - whole["x"]) / whole["width"] for each in copies] == pytest.approx([0, 0.5, 0.75], abs=0.01)


@pytest.mark.parametrize("name", PAGES)
def test_the_key_is_at_the_top_and_the_keyboard_soon_reaches_downloads_and_rows(visit, name):
    page, stops = visit(name, f"tab={FIRST_TABS[name]}"), []
    assert page.value("document.getElementById('key').getBoundingClientRect().bottom") < 400
    while "TR" not in stops and len(stops) < 35:
        page.press("Tab")
        stops.append(page.value("(e => e.closest('#downloads') ? 'download' : e.tagName)(document.activeElement)"))
    assert stops.index("download") < 12 and stops[-1] == "TR"
    page.press("ArrowDown")
    page.press("Enter")
    assert page.texts("#rows .chosen") == page.texts("#rows tbody tr")[1:2]
    assert page.value("[...document.querySelectorAll('#rows tbody tr')].filter(e => !e.tabIndex).length") == 1


@pytest.mark.parametrize("width", [400, 1280])
@pytest.mark.parametrize("name", PAGES)
def test_nothing_is_cut_off_and_markup_stays_text(visit, name, width):
    page = visit(name, f"tab={FIRST_TABS[name]}", width=width)
    page.fill("search", HOSTILE)
    page.click("#rows td[data-name=Protein]")
    page.shows("#viewer h2", HOSTILE)
    assert page.column("Protein")[0] == HOSTILE and not page.texts("i")
    page.fill("search", " ")
    cut = """[...document.querySelectorAll('html, section, .scroll, td')]
        .filter(e => e.scrollWidth > e.clientWidth + 1).map(e => e.outerHTML.slice(0, 200))"""
    for tab in page.texts("#tabs button"):
        page.click("#tabs button", tab)
        assert page.value(cut) == [], tab
        assert width < 1280 or page.box("#rows th.wide")["width"] >= 200


@pytest.mark.parametrize(
    ("name", "last"), [("scan", "p149"), ("search", "chance119"), ("train", TRINITY), ("discover", TRINITY)]
)
def test_print_has_the_rows_past_the_first_page_and_whole_descriptions(visit, name, last):
    printed = visit(name, f"tab={FIRST_TABS[name]}").pdf()
    text = "".join(
        word for sheet in pypdfium2.PdfDocument(printed) for word in sheet.get_textpage().get_text_bounded().split()
    )
    assert last in text and ("serine/threoninekinase" if name == "scan" else "GN=Lastword") in text
