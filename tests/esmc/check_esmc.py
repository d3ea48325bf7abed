"""ESM-C against the esm package's own forward pass. Run by .ci/esmc."""

import json
import shutil

import numpy as np
import pytest
import torch
from esm.models.esmc import EsmcConfig, EsmcForMaskedLM, EsmcTokenizer
from safetensors.torch import load_file, save_file

from cavscan.analysis.evaluation import iou
from cavscan.embed import open_encoder
from cavscan.embed.gpu import TorchEncoder
from cavscan.embed.models import find_weights
from cavscan.errors import ModelError
from cavscan.read.annotations import read_regions

SEQUENCES = ["ACDEFGHIKLMNPQRSTVWYX", "", "MKTAYIAKQRQISFVKSHFSRQ" * 29, "W", "MKTAYIAKQRQISFVKSHF"]


@pytest.fixture(scope="session")
def model():
    """A small ESM-C with random weights, large enough for attention and every norm to matter."""
    torch.manual_seed(0)
    model = EsmcForMaskedLM(EsmcConfig(hidden_size=128, num_attention_heads=2, num_hidden_layers=6)).eval()
    with torch.no_grad():
        model.esmc.embed.weight.normal_()
        for parameter in model.esmc.transformer.parameters():
            parameter += torch.randn_like(parameter) * (0.02 if parameter.ndim == 2 else 0.2)
    return model


@pytest.fixture
def folder(model, tmp_path):
    model.save_pretrained(tmp_path / "esmc")
    return tmp_path / "esmc"


def expected(model, layers):
    tokenizer, parts = EsmcTokenizer(), []
    with torch.inference_mode():
        for sequence in SEQUENCES:
            output = model.esmc(**tokenizer(sequence, return_tensors="pt"), output_hidden_states=True)
            states = [*output.hidden_states[:-1], output.last_hidden_state_prenorm]
            parts.append(torch.cat([states[layer] for layer in layers], 2)[0, 1:-1].numpy())
    return parts


def assert_embeds_as(model, folder, layers, batch_residues=None):
    encoder = TorchEncoder(find_weights(folder), layers, "cpu", dtype=torch.float32, batch_residues=batch_residues)
    assert encoder.width == 128 * len(layers)
    for found, wanted in zip(encoder.embed(SEQUENCES), expected(model, layers), strict=True):
        np.testing.assert_allclose(found, wanted, atol=1e-4, rtol=1e-4, strict=True)


@pytest.mark.parametrize("batch_residues", [None, 1000])
@pytest.mark.parametrize("layers", [(1, 3, 4), (6,)])
def test_a_model_cut_short_gives_the_package_s_hidden_states(model, folder, layers, batch_residues):
    assert_embeds_as(model, folder, layers, batch_residues)


def test_bfloat16_stays_close(model, folder):
    encoder = TorchEncoder(find_weights(folder), (4,), "cpu", dtype=torch.bfloat16, batch_residues=1000)
    found, wanted = np.concatenate(encoder.embed(SEQUENCES)), np.concatenate(expected(model, (4,)))
    assert found.dtype == np.float32
    assert 1e-5 < (np.linalg.norm(found - wanted, axis=1) / np.linalg.norm(wanted, axis=1)).max() < 0.03


@pytest.mark.filterwarnings("error")
def test_the_first_published_layout_loads_without_a_warning(model, folder):
    config = json.loads((folder / "config.json").read_text())
    names = {"hidden_size": "d_model", "num_attention_heads": "n_heads", "num_hidden_layers": "n_layers"}
    (folder / "config.json").write_text(json.dumps({names.get(key, key): value for key, value in config.items()}))
    save_file(model.state_dict(), folder / "model.safetensors")
    assert_embeds_as(model, folder, (find_weights(folder).default_layer,))


def test_weights_saved_in_bfloat16_load(model, folder):
    tensors = {name: tensor.bfloat16() for name, tensor in load_file(folder / "model.safetensors").items()}
    save_file(tensors, folder / "model.safetensors")
    found = np.concatenate(open_encoder(find_weights(folder), (4,), "cpu").embed(SEQUENCES))
    wanted = np.concatenate(expected(model, (4,)))
    assert (np.linalg.norm(found - wanted, axis=1) / np.linalg.norm(wanted, axis=1)).max() < 0.05


def test_a_missing_tensor_is_not_left_random(folder):
    tensors = {name: tensor.clone() for name, tensor in load_file(folder / "model.safetensors").items()}
    del tensors["esmc.layers.1.self_attn.o_proj.weight"]
    save_file(tensors, folder / "model.safetensors")
    with pytest.raises(ModelError, match=r"as ESM-C.*blocks\.1\.attn\.out_proj"):
        open_encoder(find_weights(folder), (4,), "cpu")


def test_a_download_cut_short_is_a_clear_error(folder):
    file = folder / "model.safetensors"
    file.write_bytes(file.read_bytes()[:100_000])
    with pytest.raises(ModelError, match=r"cannot load .* as ESM-C"):
        open_encoder(find_weights(folder), (4,), "cpu")


def test_weights_outside_the_checksum_are_not_read(folder):
    shutil.copy(folder / "model.safetensors", folder / "shard.safetensors")
    (folder / "model.safetensors.index.json").write_text('{"weight_map": {"all": "shard.safetensors"}}')
    with pytest.raises(ModelError, match="names other weights"):
        open_encoder(find_weights(folder), (4,), "cpu")


def test_a_trained_motif_is_found_again(run, data, folder, tmp_path):
    proteins, marked, mine, calls = data / "sh3-proteins.faa", data / "sh3.bed", tmp_path / "a.cavs", tmp_path / "a.tsv"
    done = run("train", "--fasta", proteins, "--annotations", marked, "--model", folder, "--out", mine)
    assert done.code == 0 and "Held-out recall" in done.out, done.err
    done = run("scan", proteins, "--dictionary", mine, "--model", folder, "--tsv", calls)
    assert done.code == 0, done.err
    # Random weights know nothing of homology, so not every example is found.
    best = max(read_regions(calls), key=lambda call: call.score)
    assert any(best.protein == example.protein and iou(best, example) > 0.9 for example in read_regions(marked))
