import os
import random
import shutil
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cavscan import native, read_proteins
from cavscan.embed import open_encoder
from cavscan.embed.cpu import CpuEncoder
from cavscan.embed.esm2 import MAX_TOKENS, Checkpoint, tokenize
from cavscan.embed.models import KNOWN, find_weights
from cavscan.embed.tiles import embed_stream
from cavscan.errors import ModelError, UsageError
from cavscan.system.parallel import Workers
from cavscan.system.tiles import OVERLAP, TILE, tiles

EMBED = """
import sys, numpy
from cavscan.embed import open_encoder
from cavscan.embed.models import find_weights
from cavscan.embed.projection import layers_read
weights = find_weights(sys.argv[2])
numpy.save(sys.argv[1], numpy.vstack(open_encoder(weights, layers_read(weights.depth), "cpu").embed(sys.argv[3:])))
"""


@pytest.fixture(scope="module")
def sequences(proteins):
    # With the end tokens: odd and even numbers, a whole panel, and one more.
    return [proteins["P62993"].sequence, *(proteins["P01112"].sequence[:n] for n in (1, 30, 31)), "MKXXLVA"]


@pytest.fixture(scope="module", params=["8M", "35M"])
def reference(request, sequences):
    import torch
    from transformers import AutoTokenizer, EsmModel

    known = KNOWN[request.param]
    model = EsmModel.from_pretrained(find_weights(request.param).folder, add_pooling_layer=False).eval()
    tokenizer, states = AutoTokenizer.from_pretrained(known.id, revision=known.revision), []
    for sequence in sequences:
        with torch.no_grad():
            layers = model(**tokenizer(sequence, return_tensors="pt"), output_hidden_states=True)
        earlier = [layers.hidden_states[layer] for layer in {"8M": (2, 4), "35M": (4, 9)}[request.param]]
        states.append(torch.cat([*earlier, layers.last_hidden_state], dim=-1)[0, 1:-1].numpy())
    return request.param, np.vstack(states)


@pytest.mark.parametrize("build", native.USABLE)
def test_every_build_embeds_as_transformers_does(reference, sequences, build, tmp_path):
    model, expected = reference
    command = [sys.executable, "-c", EMBED, tmp_path / "states.npy", model, *sequences]
    subprocess.run(command, env=os.environ | {"CAVSCAN_KERNELS": build}, check=True)
    error = (np.load(tmp_path / "states.npy") - expected) / expected.std(axis=0)
    assert np.sqrt((error**2).mean()) < (0.001 if build == "portable" else 0.08)


def test_the_keys_that_the_packaged_encoders_heads_skip_hardly_matter(data):
    sequence, checkpoint = next(read_proteins(data / "vav.faa")).sequence[:638], Checkpoint(find_weights("small"))
    assert (checkpoint.reach < 100).mean() > 0.3
    (near,) = CpuEncoder(checkpoint, [6]).embed([sequence])
    checkpoint.reach[:] = MAX_TOKENS
    (whole,) = CpuEncoder(checkpoint, [6]).embed([sequence])
    assert 0 < np.sqrt((((near - whole) / whole.std(axis=0)) ** 2).mean()) < 0.12


def test_every_letter_is_one_token():
    assert tokenize("LCXUBZJO*").tolist() == [0, 4, 23, *[24] * 7, 2]


@given(st.integers(0, 40_000))
@settings(derandomize=True, max_examples=200)
def test_tiles_speak_for_every_residue_once_and_away_from_their_cut_ends(length):
    plan = tiles(length)
    assert [i for tile in plan for i in range(tile.start, tile.end)[tile.kept]] == list(range(length))
    assert all(tile.end - tile.start <= TILE for tile in plan)
    assert all(tile.kept.start == OVERLAP // 2 for tile in plan[1:])


@pytest.mark.parametrize("budget", [1, 5000])
def test_tiles_are_stitched_to_their_own_proteins(budget):
    sequences = ["ACD" * 700, "", "M", "EFGH" * 160, "".join(random.Random(0).choices("ACDEFGHIKL", k=70)) * 23]
    with Workers(3) as workers:
        rows = embed_stream(lambda batch: [np.array(list(s), "U1") for s in batch], sequences, workers, budget)
        assert ["".join(each) for each in rows] == sequences


def test_the_model_never_sees_a_long_array_of_copies_at_once(proteins):
    def seen(sequence):
        pieces = []
        with Workers(1) as workers:
            list(embed_stream(lambda batch: pieces.extend(batch) or [np.zeros(len(batch[0]))], [sequence], workers, 1))
        return max(map(len, pieces))

    lck, generator = proteins["P06239"].sequence, random.Random(0)
    fingers = "".join(f"YKCEECGKAF{''.join(generator.choices('ASTQNRKL', k=7))}HQRIHTGEKP" for _ in range(18))
    assert seen(lck) == len(lck)
    assert seen(lck[:150] * 4) <= 150
    assert seen(fingers) <= 192


def test_a_folder_is_known_by_its_content_and_changed_weights_are_refused(tmp_path):
    shutil.copytree(find_weights("8M").folder, tmp_path / "copy")
    assert find_weights(tmp_path / "copy").model == KNOWN["8M"]
    with open(tmp_path / "copy/model.safetensors", "r+b") as file:
        file.seek(-1, os.SEEK_END)
        file.write(b"\x01")
    with pytest.raises(ModelError, match="not those of facebook/esm2_t6_8M_UR50D"):
        find_weights(tmp_path / "copy", KNOWN["8M"])


def test_a_pickle_is_never_loaded(tmp_path):
    shutil.copy(find_weights("8M").folder / "config.json", tmp_path)
    (tmp_path / "pytorch_model.bin").write_bytes(b"\x80\x04.")
    with pytest.raises(ModelError, match=r"lacks model\.safetensors"):
        find_weights(tmp_path)


def test_missing_weights_offline_say_what_to_do(data, tmp_path):
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path)}
    command = [sys.executable, "-m", "cavscan", "scan", data / "vav.faa"]
    assert "PF00017" in subprocess.run(command, env=offline, capture_output=True, text=True).stdout
    command += ["--dictionary", data / "format-1.cavs"]
    done = subprocess.run(command, env=offline, capture_output=True, text=True)
    assert done.returncode == 1
    assert "cavscan download" in done.stderr
    assert "Traceback" not in done.stderr


def test_a_layer_that_the_model_lacks_is_refused():
    with pytest.raises(UsageError, match="layers 1 to 6, and no layer 7"):
        open_encoder(find_weights("8M"), [7], "cpu")


def test_a_scan_on_the_processor_imports_no_torch(data):
    script = "import sys; from cavscan.cli import main; assert not main(sys.argv[1:]); sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", script, "scan", data / "no-domains.faa", "--device", "cpu"], check=True)
