"""Run one peer on a FASTA file, in a process of its own, and print the seconds it took once loaded.

python benchmarks/peers.py PEER FASTA THREADS HMM_FILE_OR_MODEL
"""

import os
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from cavscan import read_proteins
from cavscan.embed.cpu import CpuEncoder
from cavscan.embed.esm2 import Checkpoint, tokenize
from cavscan.embed.models import find_weights
from cavscan.system.tiles import tiles


def prepare(peer: str, fasta: str, threads: int, source: str) -> Callable[[], object]:
    proteins = list(read_proteins(fasta))
    if peer == "hmmsearch":
        import hmmer

        with hmmer.plan7.HMMFile(source) as file:
            hmms = list(file)
        return lambda: hmmer.search(hmms, proteins, threads)
    # Every encoder gets the same tiles, and gives the last hidden states.
    texts = [p.sequence[tile.start : tile.end] for p in proteins for tile in tiles(len(p.sequence))]
    weights, tokens, pool = find_weights(source), [tokenize(text) for text in texts], ThreadPoolExecutor(threads)
    if peer == "our encoder":
        ours = CpuEncoder(Checkpoint(weights), [weights.depth])
        return lambda: list(pool.map(lambda text: ours.embed([text]), texts))
    if peer == "onnxruntime, int8":
        import onnx_encoder

        embed = onnx_encoder.encoder(Checkpoint(weights))
        return lambda: list(pool.map(embed, tokens))
    if peer == "transformers":
        import torch
        from transformers import EsmModel

        torch.set_num_threads(threads)
        torch.set_grad_enabled(False)
        model = EsmModel.from_pretrained(weights.folder, add_pooling_layer=False).eval()
        return lambda: [model(torch.tensor(each)[None]) for each in tokens]
    os.environ["ESM_NUM_THREADS"] = str(threads)
    import esm_cpp

    engine = esm_cpp.Model.load_from_safetensors(str(weights.file))
    if peer == "esm-cpp, int8":
        engine.quantize_weights()
    return lambda: engine.forward_scheduled([each.astype(np.int32) for each in tokens])


if __name__ == "__main__":
    run = prepare(sys.argv[1], sys.argv[2], int(sys.argv[3]), sys.argv[4])
    started = time.perf_counter()
    run()
    print(time.perf_counter() - started)
