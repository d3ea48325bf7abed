"""The GPU path: on a GPU if there is one, and else on the processor with batches switched on."""

import logging
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save_file

from cavscan.embed import models
from cavscan.embed.cpu import CpuEncoder
from cavscan.embed.esm2 import Checkpoint
from cavscan.embed.gpu import TorchEncoder
from cavscan.embed.models import find_weights
from cavscan.embed.packing import Pack
from cavscan.embed.projection import Projection
from cavscan.errors import CavscanError, ModelError, UsageError
from cavscan.native import devices
from cavscan.native.devices import arithmetic, choose_device
from cavscan.native.torch_device import Device
from cavscan.read.fasta import read_proteins
from cavscan.records import FEATURES

DEVICE = choose_device("auto")
LAYERS = (2, 4, 6)
CUDA_FULL = torch.cuda.OutOfMemoryError("CUDA out of memory. Tried to allocate 2.00 GiB")


@pytest.fixture(scope="module")
def weights():
    return find_weights("8M")


@pytest.fixture(scope="module")
def sequences(data):
    """Out of order, with lengths that are equal, similar and far apart."""
    protein = next(read_proteins(data / "vav.faa")).sequence
    return [protein[:40], "", protein[100:190], "M", protein[200:237], protein[300:340], "AX" + protein[400:420]]


def batching(weights, layers=LAYERS, dtype=torch.float32):
    return TorchEncoder(weights, layers, DEVICE, dtype=dtype, batch_residues=1000)


@pytest.fixture(scope="module")
def encoder(weights):
    return batching(weights)


@pytest.fixture(scope="module")
def embeddings(encoder, sequences):
    return encoder.embed(sequences)


def cosines(first, second):
    first, second = (np.concatenate(rows).astype(np.float64) for rows in (first, second))
    return (first * second).sum(1) / np.linalg.norm(first, axis=1) / np.linalg.norm(second, axis=1)


def assert_same(found, expected, tolerance=2e-4):
    for rows, wanted in zip(found, expected, strict=True):
        np.testing.assert_allclose(rows, wanted, atol=tolerance, rtol=1e-4, strict=True)


def fail_above(monkeypatch, most_tokens, error):
    """Raise from the middle of any larger batch. Returns the sizes of all batches met."""
    sizes, attend = [], Pack.attend

    def limited(pack, *inputs):
        sizes.append(len(pack.tokens))
        if sizes[-1] > most_tokens:
            raise error
        return attend(pack, *inputs)

    monkeypatch.setattr(Pack, "attend", limited)
    return sizes


def test_packed_embeddings_are_those_of_transformers(weights, sequences, embeddings):
    from transformers import AutoTokenizer, EsmModel

    model = EsmModel.from_pretrained(weights.folder, add_pooling_layer=False)
    tokenizer = AutoTokenizer.from_pretrained(weights.model.id)
    expected = []
    with torch.inference_mode():
        for sequence in sequences:
            output = model(**tokenizer(sequence, return_tensors="pt"), output_hidden_states=True)
            states = [output.hidden_states[2], output.hidden_states[4], output.last_hidden_state]
            expected.append(torch.cat(states, 2)[0, 1:-1].numpy())
    assert_same(embeddings, expected)


def test_neighbours_and_padding_do_not_leak_into_an_embedding(weights, sequences, embeddings):
    alone = TorchEncoder(weights, LAYERS, "cpu", dtype=torch.float32)
    assert alone.batch_residues == 1
    assert_same(alone.embed(sequences), embeddings)


def test_both_runtimes_agree(weights, sequences, embeddings):
    assert cosines(CpuEncoder(Checkpoint(weights), LAYERS).embed(sequences), embeddings).min() > 0.995


def test_bfloat16_keeps_the_residual_stream_in_float32(weights, sequences, embeddings):
    found = batching(weights, dtype=torch.bfloat16).embed(sequences)
    assert 0.999 < cosines(found, embeddings).min() < 1 - 1e-7
    low_bits = np.concatenate(found).view(np.uint32) & 0xFFFF
    assert np.count_nonzero(low_bits) > 0.9 * low_bits.size


def test_no_block_runs_after_the_last_layer_needed(weights, sequences, embeddings, monkeypatch):
    sizes = fail_above(monkeypatch, 1000, CUDA_FULL)
    found = batching(weights, (4, 2)).embed(sequences)
    assert_same(found, [np.hstack([rows[:, 320:640], rows[:, :320]]) for rows in embeddings])
    assert sizes == [sum(len(sequence) + 2 for sequence in sequences)] * 4


def test_nothing_to_embed_gives_no_rows(encoder):
    assert encoder.embed([]) == []
    assert [rows.shape for rows in encoder.embed(["", ""])] == [(0, 960)] * 2


def test_a_sequence_longer_than_a_tile_is_refused(encoder):
    with pytest.raises(ValueError, match="1023 residues do not fit"):
        encoder.embed(["A" * 1023])


@pytest.mark.parametrize(("dtype", "least"), [(torch.float32, 0.999), (torch.bfloat16, 0.995)])
def test_features_are_those_of_the_compiled_projection(weights, sequences, embeddings, dtype, least):
    random, hidden = np.random.default_rng(0), np.concatenate(embeddings)
    projections = [
        Projection(LAYERS, hidden.mean(0), hidden.std(0), random.normal(size=(FEATURES, 960)).astype(np.float16))
        for _ in range(2)
    ]
    found = batching(weights, dtype=dtype).features(sequences, projections)
    expected = [np.hstack([each.apply(rows) for each in projections]) for rows in embeddings]
    assert [(rows.shape, rows.dtype) for rows in found] == [(rows.shape, rows.dtype) for rows in expected]
    assert cosines(found, expected).min() > least
    assert np.abs(np.concatenate(found).astype(int) - np.concatenate(expected)).mean() < 1


@pytest.mark.parametrize("error", [CUDA_FULL, RuntimeError("MPS backend out of memory (MPS allocated: 9.06 GB)")])
def test_running_out_of_memory_shrinks_the_batch_for_good(weights, sequences, embeddings, monkeypatch, error):
    encoder = batching(weights)
    sizes = fail_above(monkeypatch, 100, error)
    assert_same(encoder.embed(sequences), embeddings)
    assert sizes[0] == 244
    sizes.clear()
    encoder.embed(sequences)
    assert max(sizes) <= 100


def test_a_tile_that_never_fits_is_a_clear_error(weights, sequences, monkeypatch):
    fail_above(monkeypatch, 50, CUDA_FULL)
    with pytest.raises(CavscanError, match="too little free memory for a single stretch of 90 residues"):
        batching(weights, (1,)).embed(sequences)


def test_a_model_that_does_not_fit_is_a_clear_error(weights, monkeypatch):
    monkeypatch.setattr(Device, "put", lambda *_: torch.empty(2**60, dtype=torch.uint8))
    with pytest.raises(CavscanError, match="too little free memory for facebook/esm2_t6_8M_UR50D"):
        batching(weights)


def test_other_faults_are_not_taken_for_want_of_memory(encoder, sequences, monkeypatch):
    sizes = fail_above(monkeypatch, 0, RuntimeError("CUDA error: device-side assert triggered"))
    with pytest.raises(RuntimeError, match="device-side assert"):
        encoder.embed(sequences)
    assert len(sizes) == 1


def test_threads_take_turns_with_batches():
    device, second_began = Device("cpu", batch_residues=10), threading.Event()

    def first(batch):
        pool.submit(device.map, lambda batch: [second_began.set()], ["C"])
        return [second_began.wait(0.2)]

    with ThreadPoolExecutor(1) as pool:
        assert device.map(first, ["A"]) == [False]
    assert second_began.is_set()


def test_threads_do_not_wait_for_each_other_on_the_processor():
    torch.set_num_threads(2)
    device, both = Device("cpu"), threading.Barrier(2, timeout=60)

    def work(batch):
        both.wait()
        return [torch.get_num_threads()]

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(lambda tile: device.map(work, [tile]), "AC")) == [[1], [1]]


def test_the_number_type_is_part_of_the_arithmetic_that_a_resumed_scan_must_share(monkeypatch):
    named = set()
    for supported in (True, False):
        monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda supported=supported, **_: supported)
        named.add(arithmetic("cuda"))
    assert len(named) == 2


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_a_sound_device_passes_the_rehearsal_and_one_that_miscounts_fails(monkeypatch, dtype):
    Device(DEVICE, dtype).rehearse()
    monkeypatch.setattr(torch.Tensor, "scatter_reduce_", lambda self, *_: self)
    with pytest.raises(RuntimeError, match="arithmetic is wrong"):
        Device(DEVICE, dtype).rehearse()


@pytest.mark.skipif(DEVICE != "cpu", reason="the GPU works")
@pytest.mark.parametrize("listed", [True, False])
def test_a_gpu_that_is_listed_but_does_not_work_leaves_auto_to_the_processor(monkeypatch, caplog, listed):
    monkeypatch.setattr(devices, "_DRIVERS", [__file__])
    monkeypatch.setattr(devices.platform, "system", lambda: "Linux")
    monkeypatch.setattr(devices, "_best_device", devices._best_device.__wrapped__)
    monkeypatch.setattr(devices, "log", logging.getLogger(__name__))
    monkeypatch.setattr(torch.cuda, "is_available", lambda: listed)
    assert choose_device("auto") == "cpu"
    assert ("using the processor, since cuda does not work here" in caplog.text) == listed
    with pytest.raises(UsageError, match="does not work here" if listed else "finds no such device"):
        choose_device("cuda")


def test_cudnn_s_attention_is_off_for_our_batches_alone():
    with Device("cuda", torch.float32).fast_products():
        assert not torch.backends.cuda.cudnn_sdp_enabled() and torch.backends.cuda.mem_efficient_sdp_enabled()
    assert torch.backends.cuda.cudnn_sdp_enabled()


def saved_as(weights, dtype, folder):
    tensors = {name: tensor.to(dtype) for name, tensor in load_file(weights.file).items()}
    save_file(tensors, folder / "model.safetensors")
    shutil.copy(weights.folder / "config.json", folder)
    return tensors


def test_weights_in_bfloat16_are_read_exactly(weights, sequences, embeddings, tmp_path):
    tensors = saved_as(weights, torch.bfloat16, tmp_path)
    checkpoint = Checkpoint(find_weights(tmp_path))
    *_, last = checkpoint.blocks(6)
    assert np.array_equal(last.up[0], tensors["esm.encoder.layer.5.intermediate.dense.weight"].float().numpy())
    assert cosines(CpuEncoder(checkpoint, LAYERS).embed(sequences), embeddings).min() > 0.99


def test_weights_of_a_type_that_numpy_lacks_are_a_clear_error(weights, tmp_path):
    saved_as(weights, torch.float8_e4m3fn, tmp_path)
    with pytest.raises(ModelError, match="float8"):
        Checkpoint(find_weights(tmp_path))


@pytest.mark.parametrize("size", ["ESMC-300M", "ESMC-600M"])
def test_a_folder_with_esm_c_s_published_weights_gets_their_id(monkeypatch, tmp_path, size):
    for name in models.FILES:
        (tmp_path / name).write_text("{}")
    monkeypatch.setattr(models, "file_checksum", lambda _: models.KNOWN[size].checksum)
    found = find_weights(tmp_path).model
    assert (found.id, len(found.revision), len(found.checksum)) == (f"biohub/{size}", 40, 64)
