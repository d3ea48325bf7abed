"""`cavscan download swissprot`, from a site on loopback that is laid out as UniProt's."""

import csv
import gzip
import hashlib
import json
import shutil

import pytest
from loopback import serving

from cavscan import Index, Searcher, download_swissprot, read_proteins
from cavscan.errors import InputError, OutputError
from cavscan.index import swissprot
from cavscan.index.swissprot import FILE, LISTING


def release(name, proteins):
    text = "".join(f">sp|{p.id}|X_HUMAN Protein {p.id} OS=Homo sapiens OX=9606\n{p.sequence[:80]}\n" for p in proteins)
    packed = gzip.compress(text.encode(), mtime=0)
    entries = "".join(
        f'<file name="{file}">\n<size>{len(content)}</size>\n<verification>\n'
        f'<hash type="md5">{hashlib.md5(content).hexdigest()}</hash>\n</verification>\n</file>\n'
        for file, content in [("uniprot_sprot.dat.gz", b"other"), (FILE, packed)]
    )
    listing = f'<metalink xmlns="http://www.metalinker.org/" version="3.0"><version>{name}</version><files>{entries}'
    return {FILE: packed, LISTING: f"{listing}</files></metalink>".encode()}


@pytest.fixture(scope="module")
def relatives(data):
    return [*read_proteins(data / "relatives.faa")]


@pytest.fixture
def site(relatives, data_folder, monkeypatch):
    monkeypatch.setattr("cavscan.system.transfer.PAUSES", (0,))
    monkeypatch.setattr(swissprot, "_TIMED", 1)
    with serving(release("2026_01", relatives[:4])) as site:
        monkeypatch.setattr(swissprot, "SITE", site.url)
        yield site


def test_the_word_names_the_index_once_it_is_downloaded(run, site, data, data_folder, tmp_path):
    search = "search", data / "ubiquitin.faa", "swissprot", "--top", 1, "--tsv", tmp_path / "hits"
    assert "run `cavscan download swissprot`" in run(*search).err
    site.cuts[FILE] = [100]
    done = run("download", "swissprot", "--model", "small", "--json")
    assert done.code == 0 and done.err.index("will take about a minute") < done.err.index("trying again")
    assert site.requests == [(LISTING, 0), (FILE, 0), (FILE, 100)]
    path = data_folder / "swissprot.cavi"
    assert json.loads(done.out) == {"index": {"path": str(path), "release": "2026_01", "proteins": 4}}
    assert sorted(each.name for each in data_folder.iterdir()) == ["swissprot.cavi", "swissprot.json"]
    assert run(*search).code == 0
    (hit,) = csv.DictReader((tmp_path / "hits").read_text().splitlines(), delimiter="\t")
    assert (hit["protein_name"], hit["organism"]) == ("Protein P62987", "Homo sapiens")
    (found,) = Searcher("swissprot", top=1).search(read_proteins(data / "ubiquitin.faa"))
    assert found.hits[0].protein == Index("swissprot")[0]
    assert "also the input" in run(*search, "--bed", path).err


def test_stopped_indexing_goes_on_with_its_release_and_a_later_run_updates(site, relatives):
    def stop(unit, done, total):
        if unit == "residue" and done > 100:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        download_swissprot(model="small", progress=stop)
    site.files, told, asked = release("2026_02", relatives[4:6]), [], len(site.requests)
    index, name = download_swissprot(model="small", progress=lambda unit, done, total: told.append(done))
    assert (name, len(index), len(site.requests)) == ("2026_01", 4, asked) and told[0] > 100
    for requests in (2, 3):  # The second time only the listing is fetched.
        index, name = download_swissprot(model="small")
        assert (name, len(index), len(site.requests)) == ("2026_02", 2, asked + requests)


def test_a_failed_update_keeps_the_index(site, relatives, monkeypatch):
    download_swissprot(model="small")
    site.files = release("2026_02", relatives[4:6]) | {FILE: b"damaged"}
    with pytest.raises(InputError, match="MD5"):
        download_swissprot(model="small")
    with monkeypatch.context() as patch:
        patch.setattr(shutil, "disk_usage", lambda path, real=shutil.disk_usage: real(path)._replace(free=10))
        with pytest.raises(OutputError, match="make room"):
            download_swissprot(model="small")
    for listing in (b"<html>moved</html>", b"no XML"):
        site.files[LISTING] = listing
        with pytest.raises(InputError, match="UniProt's folder"):
            download_swissprot(model="small")
    assert len(Index("swissprot")) == 4


def test_a_copy_of_the_file_needs_no_site(run, site, tmp_path):
    (copy := tmp_path / FILE).write_bytes(site.files[FILE])
    done = run("download", "swissprot", "--from", copy, "--to", tmp_path / "elsewhere", "--model", "small")
    assert (done.code, site.requests, len(Index(tmp_path / "elsewhere/swissprot.cavi"))) == (0, [], 4)
    assert copy.exists() and "will take" in done.err
