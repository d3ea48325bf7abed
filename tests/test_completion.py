"""`cavscan download pfam`, from a server on loopback that has the layout of Pfam's."""

import gzip
import hashlib
import json
import re
from dataclasses import replace

import numpy as np
import pytest
from loopback import serving
from made_data import ROOT

from cavscan import Dictionary, Motif, download_pfam
from cavscan.dictionary import default
from cavscan.methods.profile.importing import Importer
from cavscan.system import transfer

TWO = (ROOT / "test-data/two.hmm").read_text().replace("STATS LOCAL MSV", "GA    21.00 15.00;\nSTATS LOCAL MSV")
SH3, FINGER = (text + "//\n" for text in TWO.split("//\n")[:2])
# The shipped SH3_1 stays, the finger is missing, and the homeodomain has shrunk to the length of a finger.
HMMS = SH3 + FINGER + re.sub(r"NAME .*\nACC .*\n", "NAME  Box\nACC   PF00046.3\n", FINGER).replace("NSEQ  ", "NSEQ  1")


def record(name, accession, *lines):
    return "".join(
        f"{line}\n" for line in ("# STOCKHOLM 1.0", f"#=GF ID   {name}", f"#=GF AC   {accession}", *lines, "//")
    )


def release():
    texts = {
        "Pfam-A.hmm.gz": HMMS,
        "Pfam-A.hmm.dat.gz": record("SH3_new", "PF00018.33", "#=GF TP   Repeat", "#=GF CL   CL9999"),
        "Pfam.version.gz": "Pfam release       : 99.1\nPfam-A families    : 3\nDate               : 2030-01\n",
    }
    files = {name: gzip.compress(text.encode(), mtime=0) for name, text in texts.items()}
    sums = "".join(f"{hashlib.md5(content).hexdigest()}  {name}\n" for name, content in files.items())
    return files | {"md5_checksums": sums.encode()}


@pytest.fixture(scope="module")
def few():
    """SH2 is retired in the release, and the kinase is younger than all of it."""
    return Dictionary.load("pfam").subset(["PF00017", "PF00018", "PF00046", "PF07714"])


@pytest.fixture
def shipped(few, tmp_path, monkeypatch, data_folder):
    """A small dictionary stands for the shipped one."""
    monkeypatch.setattr(default, "DEFAULT_DICTIONARY", path := tmp_path / "shipped.cavs")
    few.save(path)
    return path


@pytest.fixture
def site(monkeypatch):
    monkeypatch.setattr(transfer, "PAUSES", (0,))
    with serving(release()) as site:
        yield site


def test_pfam_is_completed_and_becomes_the_default(run, site, shipped, few, data, data_folder):
    before = run("scan", data / "proteins.faa")
    assert "P17026" not in before.out and before.err.count("cavscan download pfam") == 1
    outcome = run("download", "pfam", "--site", site.url)
    assert "importing 1 that are missing and 1 with other boundaries; dropping 1 retired" in outcome.err
    assert [path.name for path in data_folder.iterdir()] == ["pfam-a.cavs"]

    complete = Dictionary.load()
    assert complete.ids == ["PF00018", "PF07714", "PF00096", "PF00046"]
    assert complete.subset(["PF00018"]).vectors.tobytes() == few.subset(["PF00018"]).vectors.tobytes()
    sh3 = complete.motifs[0]
    assert (sh3.name, sh3.clan, sh3.type, sh3.interpro) == ("SH3_new", "CL9999", "Repeat", "IPR001452")
    assert complete.gathering.keys() == {"PF00018", "PF00096", "PF00046"}
    after = run("scan", data / "proteins.faa")
    assert "P17026" in after.out and "pfam-a:99.1:" in after.out and "download" not in after.err
    assert run("scan", data / "proteins.faa", "--dictionary", "pfam").out == before.out
    assert "also the input" in run("subset", "--motifs", "PF00018", "--out", data_folder / "pfam-a.cavs").err


def test_a_stopped_run_goes_on_with_its_download_and_then_with_its_motifs(run, site, shipped, monkeypatch):
    site.cuts["Pfam-A.hmm.gz"], command = [500, 500], ("download", "pfam", "--site", site.url, "--threads", 1)
    assert run(*command).code == 1 and Dictionary.load().name == "pfam"

    def stop(unit, done, total):
        if unit == "motif":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        download_pfam(site=site.url, threads=1, progress=stop)
    made, fit = [], Importer.fit
    monkeypatch.setattr(Importer, "fit", lambda *given: made.append(given[1].motif.id) or fit(*given))
    assert run(*command).code == 0 and made == ["PF00046"]
    assert [first for name, first in site.requests if name == "Pfam-A.hmm.gz"] == [0, 500, 1000]


@pytest.mark.parametrize(
    ("name", "message"), [("Pfam-A.hmm.gz", "not the published"), ("md5_checksums", "lists no Pfam-A.hmm.gz")]
)
def test_a_wrong_file_installs_nothing(run, site, shipped, name, message):
    site.files[name] = b"<html>Please log in</html>"
    assert message in run("download", "pfam", "--site", site.url).err and Dictionary.load().name == "pfam"


def test_a_local_file_is_checked_and_another_folder_leaves_the_default_alone(run, shipped, tmp_path):
    for name, content in release().items():
        (tmp_path / name).write_bytes(content)
    command = "download", "pfam", "--from", tmp_path / "Pfam-A.hmm.gz", "--to", tmp_path / "new", "--json"
    installed = json.loads(run(*command).out)["dictionary"]
    assert Dictionary.load(installed["path"]).version == "99.1" and Dictionary.load().name == "pfam"
    assert "`cavscan download pfam` makes it" in run("info", "pfam-a").err
    (tmp_path / "Pfam-A.hmm.gz").write_text(SH3)
    assert "does not have the MD5" in run(*command).err
    (tmp_path / "md5_checksums").unlink()
    assert "only 1 of the 3 families of Pfam 99.1" in run(*command).err
    assert "PF00017" in Dictionary.load(installed["path"]).ids
    (tmp_path / "Pfam-A.hmm.gz").write_text(SH3.replace("PF00018", "TIGR00018"))
    assert "TIGR00018 is not a family of Pfam" in run(*command).err


def test_an_upgrade_is_not_hidden_by_an_earlier_completion(shipped, few, tmp_path, caplog):
    (tmp_path / "some.hmm").write_text(FINGER)
    _, earlier = download_pfam(tmp_path / "some.hmm")
    assert earlier.ids == [*few.ids, "PF00096"]
    replace(few, motifs=[Motif(motif.id, "newer") for motif in few.motifs]).save(shipped)
    renewed = Dictionary.load()
    assert [motif.name for motif in renewed.motifs] == ["newer"] * len(few.motifs) + ["zf-C2H2"]
    assert "another release of cavscan" in caplog.text and renewed.checksum
    replace(few, projection=replace(few.projection, mean=few.projection.mean + np.float32(1))).save(shipped)
    assert Dictionary.load().ids == few.ids and "only the shipped families" in caplog.text
