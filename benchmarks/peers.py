"""Run one peer on a FASTA file, in a process of its own, and print the seconds it took once loaded.

python benchmarks/peers.py PEER FASTA THREADS [HMM_FILE]
"""

import os
import sys
import time
from collections.abc import Callable

import numpy as np

from cavscan import read_proteins
from cavscan.embed.esm2 import tokenize
from cavscan.embed.models import DEFAULT_MODEL, find_weights


def prepare(peer: str, fasta: str, threads: int, hmm_file: str = "") -> Callable[[], object]:
    proteins = list(read_proteins(fasta))
    if peer == "hmmsearch":
        import hmmer

        with hmmer.plan7.HMMFile(hmm_file) as file:
            hmms = list(file)
        return lambda: hmmer.search(hmms, proteins, threads)
    weights, tokens = find_weights(DEFAULT_MODEL), [tokenize(protein.sequence) for protein in proteins]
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
    run = prepare(sys.argv[1], sys.argv[2], int(sys.argv[3]), *sys.argv[4:])
    started = time.perf_counter()
    run()
    print(time.perf_counter() - started)
