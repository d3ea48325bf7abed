"""An index's file: written, resumed, opened and refused."""

from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from Bio import AlignIO, SearchIO

from cavscan import Dictionary, Index, Protein, Searcher, read_proteins, read_regions
from cavscan.embed.models import KNOWN
from cavscan.errors import InputError, OutputError
from cavscan.formats.tsv import read_calls
from cavscan.index import space
from cavscan.index.file import HEADER_BYTES, parse_header
from cavscan.index.space import default_space
from cavscan.system.ledger import Ledger
from cavscan.write import job


@pytest.fixture(scope="module")
def few(data):
    return list(read_proteins(data / "relatives.faa"))[7:11]


@pytest.fixture(scope="module")
def whole(few, tmp_path_factory):
    return Index.build(few, tmp_path_factory.mktemp("index") / "whole.cavi").path.read_bytes()


@pytest.fixture
def stopped(few, tmp_path):
    """The path of an index that was interrupted after its second protein."""
    told = []

    def progress(residues, earlier):
        told.append(residues)
        if len(told) == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        Index.build(few, tmp_path / "out.cavi", progress=progress)
    assert [path.name for path in tmp_path.iterdir()] == [".out.cavi.cavscan-checkpoint"]
    return tmp_path / "out.cavi"


def test_an_index_holds_its_proteins_in_about_34_bytes_a_residue(run, tmp_path):
    (fasta := tmp_path / "in.faa").write_text(">a é text\nMKV*LAGW\n>empty\n>b|c\n" + "ACDEFGHIK" * 100 + "\n")
    assert run("index", fasta, "--out", tmp_path / "out").code == 0
    index = Index(tmp_path / "out")
    assert list(index) == list(read_proteins(fasta)) and index[-1].id == "b|c"
    assert 33 * 908 < (tmp_path / "out").stat().st_size - HEADER_BYTES < 34 * 908
    assert not index.residues.signs.flags.writeable and not index.residues.signs.flags.owndata


def test_an_index_of_format_1_still_opens_and_is_searched(data, proteins):
    index = Index(data / "format-1.cavi")
    assert list(index) == [*proteins.values()]
    (found,) = Searcher(index, evalue=0.01).search(next(read_proteins(data / "sh3.faa")))
    assert sorted(hit.protein.id for hit in found.hits) == ["P06239", "P62993", "P62993"]


def test_the_small_encoders_space_is_the_shipped_dictionarys():
    assert default_space("small").name == Dictionary.load().space.name


def test_an_index_of_35m_does_not_open_the_packaged_encoder(data, monkeypatch):
    monkeypatch.setattr(space, "_space", space._space.__wrapped__)
    monkeypatch.setattr(space, "find_weights", None)
    assert Searcher(data / "format-1.cavi").space.weights == KNOWN["35M"]


def test_an_index_for_the_shipped_dictionary_needs_no_other_weights(run, data, tmp_path):
    done = run("index", data / "ubiquitin.faa", "--out", tmp_path / "out", "--dictionary", "pfam", "--model", tmp_path)
    assert done.code == 0 and Index(tmp_path / "out").serves(default_space("small"))


def test_an_interrupted_index_goes_on_to_the_same_bytes(stopped, few, whole):
    told = []
    Index.build(few, stopped, progress=lambda *said: told.append(said))
    lengths = [len(protein.sequence) for protein in few]
    assert told == [(sum(lengths[:2]), True), (lengths[2], False), (lengths[3], False)]
    assert stopped.read_bytes() == whole and [*stopped.parent.iterdir()] == [stopped]


@pytest.mark.parametrize("change", ["other proteins", "fewer proteins"])
def test_it_does_not_go_on_from_something_else(stopped, few, whole, change):
    (partial,) = stopped.parent.iterdir()
    before = partial.read_bytes()
    with pytest.raises(OutputError, match="--restart"):
        Index.build({"other proteins": few[::-1], "fewer proteins": few[:1]}[change], stopped)
    assert partial.read_bytes() == before
    assert Index.build(few, stopped, restart=True).path.read_bytes() == whole


def test_damaged_signs_are_made_anew(stopped, few, whole):
    (partial,) = stopped.parent.iterdir()
    partial.write_bytes(partial.read_bytes().replace(whole[HEADER_BYTES:][:32], bytes(32)))
    told = []
    Index.build(few, stopped, progress=lambda *said: told.append(said))
    assert told[0] == (0, True) and stopped.read_bytes() == whole


def test_a_second_writer_is_refused(stopped, few):
    (partial,) = stopped.parent.iterdir()
    with closing(Ledger(partial, shared=False)), pytest.raises(OutputError, match="another scan or command"):
        Index.build(few, stopped, restart=True)
    assert partial.stat().st_size > HEADER_BYTES


def test_bad_input_leaves_the_earlier_index_and_nothing_else(few, whole, tmp_path):
    (path := tmp_path / "out.cavi").write_bytes(whole)
    with pytest.raises(InputError, match="blank"):
        Index.build([few[0], Protein("two words", "MKV")], path)
    assert path.read_bytes() == whole and [*tmp_path.iterdir()] == [path]


def flipped(content, at):
    return content[:at] + bytes([content[at] ^ 1]) + content[at:][1:]


DAMAGE = {
    "cut in the header": (lambda content: content[:100], "cut short"),
    "cut at the end": (lambda content: content[:-1], "cut short"),
    "joined to another": (lambda content: content * 2, "too long"),
    "a bit of the header": (lambda content: flipped(content, 60), "checksum"),
    "a bit of the signs": (lambda content: flipped(content, 5000), "checksum"),
    "a bit of the names": (lambda content: flipped(content, len(content) - 1), "checksum"),
    "another space": (
        lambda content: (
            replace(parse_header(content[:HEADER_BYTES], ""), space="8M, layers 2 4 6").to_bytes()
            + content[HEADER_BYTES:]
        ),
        "has the features of 8M",
    ),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_or_foreign_index_is_refused(run, data, whole, tmp_path, damage):
    (path := tmp_path / "bad.cavi").write_bytes(DAMAGE[damage][0](whole))
    done = run("search", data / "ubiquitin.faa", path)
    assert (done.code, done.out) == (1, "") and DAMAGE[damage][1] in done.err and "bad.cavi" in done.err


def test_a_newer_format_asks_for_an_upgrade(whole, tmp_path, monkeypatch):
    (path := tmp_path / "new.cavi").write_bytes(whole)
    monkeypatch.setattr("cavscan.index.file.FORMAT", 0)
    with pytest.raises(InputError, match="upgrade"):
        Index(path)


@pytest.mark.parametrize(("out", "message"), [("-", "must be a file"), ("in.faa", "also the input")])
def test_an_index_goes_to_a_file_of_its_own(run, tmp_path, monkeypatch, out, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.faa").write_text(">a\nMKV\n")
    done = run("index", "in.faa", "--out", out)
    assert done.code == 1 and message in done.err


def test_chunks_cover_every_protein_once(data):
    index = Index(data / "format-1.cavi")
    for size in (1, 300, 10**6):
        spans = np.concatenate([index.spans(chunk) for chunk in index.chunks(size)])
        assert np.diff(spans)[:, 0].tolist() == [len(protein.sequence) for protein in index]


def test_a_scan_of_an_index_needs_no_model_and_calls_what_that_of_fasta_does(run, data, tmp_path):
    def calls(source, *options):
        assert (
            run(
                "scan", data / source, "--dictionary", data / "format-1.cavs", "--tsv", tmp_path / "calls", *options
            ).code
            == 0
        )
        return read_calls(tmp_path / "calls")

    whole, signs = calls("proteins.faa"), calls("format-1.cavi", "--model", "no-such-folder")
    assert [(c.protein, c.motif) for c in signs] == [(c.protein, c.motif) for c in whole] and len(whole) == 3
    assert [c.start for c in signs] == pytest.approx([c.start for c in whole], abs=2)
    assert [c.score for c in signs] == pytest.approx([c.score for c in whole], rel=0.1)


def test_a_scan_of_an_index_resumes(run, data, own, tmp_path, monkeypatch):
    command = "scan", data / "format-1.cavi", "--dictionary", own, "--stockholm", tmp_path / "sto", "--tsv", "-"
    expected, save = (run(*command).out, (tmp_path / "sto").read_text()), job.Tally.count

    def stop(tally, *piece):
        save(tally, *piece)
        if tally.proteins == 2:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(job.Tally, "count", stop)
        assert run(*command).code == 130
    done = run(*command)
    assert "resuming after protein 2" in done.err and (done.out, (tmp_path / "sto").read_text()) == expected


def test_a_scan_writes_its_calls_alignments(run, data, own, proteins, tmp_path):
    kinds = [f"--{kind}={tmp_path / kind}" for kind in ("tsv", "domtblout", "pairs", "stockholm")]
    assert run("scan", data / "format-1.cavi", "--dictionary", own, *kinds, f"--a3m={tmp_path}/a3m/").code == 0
    calls = read_calls(tmp_path / "tsv")
    hsps = [hsp for each in SearchIO.parse(tmp_path / "domtblout", "hmmscan3-domtab") for hsp in each.hsps]
    assert [(h.query_id, *h.query_range, *h.hit_range, h.evalue) for h in hsps] == [
        (c.protein, c.start, c.end, c.motif_start, c.motif_end, c.evalue) for c in calls
    ]
    assert [region.protein for region in read_regions(tmp_path / "domtblout")] == [call.protein for call in calls]
    families = list(AlignIO.parse(tmp_path / "stockholm", "stockholm"))
    assert [family[0].id for family in families] == ["homeodomain", "sh3"]
    assert {row.id: str(row.seq).upper().replace("-", "") for family in families for row in family[1:]} == {
        f"{c.protein}/{c.start + 1}-{c.end}": proteins[c.protein].sequence[c.start : c.end] for c in calls
    }
    assert (tmp_path / "a3m/sh3.a3m").read_text().count(">") == 4 == (tmp_path / "pairs").read_text().count("> P")
    for kind in ("domtblout", "pairs"):
        assert run("gather", kind, tmp_path / kind, "--out", "-").out == (tmp_path / kind).read_text()
    assert "no alignments" in run("scan", data / "vav.faa", "--dictionary", data / "sh3.cavs", "--pairs", "-").err
