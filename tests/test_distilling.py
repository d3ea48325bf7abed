"""The recipe that distils an encoder, from its corpus to a dictionary, on tiny data."""

import gzip
import re

import numpy as np
import pytest
from made_data import ROOT, make_data

from cavscan import Dictionary, background, read_proteins
from cavscan.embed import open_encoder
from cavscan.embed.models import find_weights
from cavscan.records import FEATURE_LENGTH, FEATURES

pytest.importorskip("torch")
SMALL = "--tokens", 1024, "--threads", 1, "--every", 1, "--device", "cpu"
LONG = "".join(protein.sequence for protein in read_proteins(ROOT / "test-data/proteins.faa"))[:900]


@pytest.fixture
def folders():
    return []


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    """Homeodomains, SH3 domains as two families of a clan, a protein to cut, a late one, and one that is set aside."""
    data, sh3 = make_data(tmp_path_factory.mktemp("data")), list(enumerate(read_proteins(ROOT / "test-data/sh3.faa")))
    added = {
        "other-species.faa": (f">sh3_{n}\n{p.sequence}\n" for n, p in sh3),
        "other-species.bed": (f"sh3_{n}\t0\t{len(p.sequence)}\tPF9000{n % 2}\t0\t.\thmm\twhole\n" for n, p in sh3),
        "Pfam-A.clans.tsv": (f"PF9000{n}\tCL0010\tclan\tname{n}\ttext\n" for n in range(2)),
    }
    for name, lines in added.items():
        with gzip.open(data / f"pfam/{name}.gz", "at") as file:
            file.writelines(lines)
    names = [f"0{p.id}" for p in read_proteins(ROOT / "test-data/homeodomain.faa")] + [f"sh3_{n}" for n, _ in sh3]
    aside = next(read_proteins(data / "pfam/human-train.faa.gz")).id
    files = {
        "swissprot.faa": f">long\n{LONG}\n",
        "pool.faa": (ROOT / "test-data/gfp.faa").read_text().replace(">", ">gfp "),
        "trained-on.txt": "\n".join([*names, "long", "gfp", aside]),
        "late.txt": "gfp\n",
    }
    (data / "unlabelled").mkdir(exist_ok=True)
    for name, text in files.items():
        (data / f"unlabelled/{name}.gz").write_bytes(gzip.compress(text.encode()))
    return data


@pytest.fixture
def work(script, tiny, tmp_path, monkeypatch):
    monkeypatch.setattr(background, "REAL", 6)
    monkeypatch.setattr(background, "SHUFFLED", 1)
    script("recipes/distil_pack.py", tiny, tmp_path, "--models", "8M")
    yield tmp_path
    background._embedded_background.cache_clear()


def test_a_teacher_with_a_head_teaches_a_student_that_cavscan_opens(script, run, work, data):
    teach = "recipes/distil_teacher.py", work, work / "8M", "--linear", 1, "--deep", 1, "--steps", 2, "--width", 288
    assert re.findall(r"turn \d, (\w+)", script(*teach, *SMALL)) == ["linear", "deep"]
    # Features that were cut off within a piece are made anew by the saved head.
    whole = np.fromfile(work / "features.bytes", np.int8)
    whole[: -300 * FEATURES - 7].tofile(work / "features.bytes")
    assert "turn" not in script(*teach, *SMALL)
    assert np.abs(np.fromfile(work / "features.bytes", np.int8) - whole.astype(int)).mean() < 0.1

    learn = "recipes/distil_student.py", work, work / "8M", "fast", "--steps", 3, "--late", 0.6, *SMALL
    first, second = script(*learn, "--limit", 0), script(*learn)
    assert "stops at 0.00" in first
    assert re.findall(r"at ([\d.]+), step (\d):", first + second) == [("0.00", "0"), ("0.60", "2"), ("1.00", "3")]
    losses = [float(each) for each in re.findall(r"loss ([\d.]+)", first + second)]
    assert losses[-1] < 0.95 * losses[0]
    assert min(map(float, re.findall(r"cavscan's features (\S+)", first + second))) > 0.98
    assert "step" not in script(*learn)

    arguments = "--fasta", data / "sh3.faa", "--name", "SH3", "--model", work / "fast", "--threads", 1
    assert run("train", *arguments, "--out", work / "sh3.cavs").code == 0
    fast, held = (background.own_projection(find_weights(work / name), 6) for name in ("fast", "fast-held-out"))
    assert Dictionary.load(work / "sh3.cavs").projection.checksum == fast.checksum != held.checksum


def test_small_goes_on_from_its_own_features_under_the_projection_of_35m(script, work):
    teach = "recipes/distil_teacher.py", work, "35M", "--own-projection", *SMALL
    done, total = re.search(r"(\S+) of (\S+) residues", script(*teach, "--limit", 0)).groups()
    assert done != total
    assert float(re.search(rf"{total} of {total} .*\n.*teacher: \D+(\S+)", script(*teach))[1]) > 0.8
    with pytest.raises(SystemExit):
        script("recipes/distil_teacher.py", work, "8M", *SMALL)
    script("recipes/distil_student.py", work, "small", "more", "--seconds", 100, "--limit", 0, *SMALL)

    def cosines(model):
        weights = find_weights(model)
        projection = background.own_projection(weights, 6)
        (rows,) = open_encoder(weights, projection.layers, "cpu").features([LONG[:100]], [projection])
        return rows / FEATURE_LENGTH**2 @ rows.T

    assert np.abs(cosines(work / "more") - cosines("small")).mean() < 0.02

    from distil_batches import Batches
    from distil_corpus import ALPHABET, TOKENS, Corpus

    corpus = Corpus.load(work)
    pieces = [corpus.sequence(n) for n in range(corpus.tested, len(corpus.late))]
    assert LONG in "".join(pieces) and LONG not in pieces
    assert not any(piece.startswith(LONG[:60]) and len(piece) < 300 for piece in pieces), "HXB5 is set aside"
    for late in (False, True):
        batches, met = Batches(corpus, corpus.taught(work), 2048, late), set()
        for batch in (batches[n] for n in range(12)):
            source = batch["source"][batch["source"] >= 0]
            met |= {corpus.pieces_in(residue) for residue in source[::10]}
            assert (batch["tokens"][batch["source"] >= 0] == TOKENS[corpus.letters[source]]).all()
            letters = batch["tokens"][batch["anchors"]]
            assert (letters[::2] == letters[1::2]).mean() > 4 / len(ALPHABET)
        assert min(met) >= corpus.tested and corpus.late[[*met]].any() == late
