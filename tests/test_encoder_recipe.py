"""The recipe of the packaged encoder, on tiny data."""

import gzip
import re

import numpy as np
import pytest
from made_data import ROOT, make_data

from cavscan import Trainer, background, read_examples, read_proteins
from cavscan.embed.models import find_weights
from cavscan.records import FEATURE_LENGTH
from cavscan.system.parallel import Workers


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    """The data with two more families, of which the recipe holds out the second, and the teacher's dictionary."""
    data, fasta, bed = make_data(tmp_path_factory.mktemp("data")), "", ""
    for family, name in (("PF00240", "relatives"), ("PF90021", "sh3")):
        for protein in list(read_proteins(ROOT / f"test-data/{name}.faa"))[:8]:
            fasta += f">new_{protein.id}\n{protein.sequence[:70]}\n"
            bed += f"new_{protein.id}\t0\t{len(protein.sequence[:70])}\t{family}\t0\t.\thmm\twhole\n"
    for kind, text in (("faa", fasta), ("bed", bed)):
        with gzip.open(data / f"pfam/other-species.{kind}.gz", "at") as file:
            file.write(text)
    examples = read_examples(data / "pfam/other-species.faa.gz", data / "pfam/other-species.bed.gz")
    Trainer("35M").train(examples).save(data / "teacher.cavs")
    return [data]


def test_an_encoder_is_trained_resumed_and_probed(script, folders, tmp_path, monkeypatch):
    torch = pytest.importorskip("torch")
    monkeypatch.setattr(background, "REAL", 12)
    monkeypatch.setattr(background, "SHUFFLED", 2)
    command = "recipes/train_encoder.py", folders[0] / "teacher.cavs", tmp_path, "--batch", 300, "--batches", 1
    assert re.findall(r"step (\d+)", script(*command, "--start", 2, "--steps", 1)) == ["0", "1"]
    assert re.findall(r"step (\d+)", script(*command, "--start", 2, "--steps", 2)) == ["1", "2"]

    # What the kernels make of the exported folder is what was trained.
    from encoder_student import Student

    student, trainer = Student(find_weights("8M")), Trainer(tmp_path / "encoder")
    student.load_state_dict(torch.load(tmp_path / "state.pt")[0])
    sequence = next(read_proteins(ROOT / "test-data/ubiquitin.faa")).sequence
    with Workers(1) as workers:
        (features,) = trainer.learner.embedder.features([sequence], workers)
    assert np.sum(features / FEATURE_LENGTH * student([sequence])[0].detach().numpy(), axis=1).mean() > 0.95
    assert re.search(r"small: best F1 [01]\.\d", script("recipes/probe_encoder.py", "small"))
