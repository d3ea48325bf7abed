"""A tiny stand-in for the data folder that recipes/ and benchmarks/ take, made from test-data."""

import gzip
import random
import re
from pathlib import Path

from cavscan import read_proteins, read_regions

ROOT = Path(__file__).parents[1]


def make_data(folder):
    source = ROOT / "test-data"
    proteins = {
        p.id: p.sequence
        for name in ("proteins", "sh3-proteins", "homeodomain")
        for p in read_proteins(source / f"{name}.faa")
    }
    regions = [(r.protein, r.start, r.end, r.motif.id) for r in read_regions(source / "proteins.bed")]
    tested = sorted({region[0] for region in regions})
    examples = [(r.protein, r.start, r.end, "PF00018") for r in read_regions(source / "sh3.bed")]
    examples += [(p.id, 0, len(p.sequence), "PF00046") for p in read_proteins(source / "homeodomain.faa")]
    tuned = [line.split()[0] for line in (ROOT / "recipes/set-aside.tsv").open() if line.endswith("\ttune\n")]

    def write(name, text):
        (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(gzip.compress(text.encode()) if name.endswith(".gz") else text.encode())

    def labelled(fasta, bed, rows, rename=lambda name: name):
        write(fasta, "".join(f">{rename(name)}\n{proteins[name]}\n" for name in dict.fromkeys(row[0] for row in rows)))
        write(
            bed,
            "".join(f"{rename(name)}\t{start}\t{end}\t{motif}\t0\t.\thmm\twhole\n" for name, start, end, motif in rows),
        )

    labelled("paper/train.faa.gz", "paper/train-five.bed", examples[:5] + examples[8:13])
    labelled("paper/train.faa.gz", "paper/train.bed", examples)
    labelled("paper/test.faa", "paper/test.bed", [r for r in regions if r[3] in ("PF00018", "PF00046")])
    # The recipes learn nothing from the paper's families, so these stand under other accessions too.
    renamed = [(*row[:3], {"PF00018": "PF14604", "PF00046": "PF05920"}[row[3]]) for row in examples]
    labelled(
        "pfam/other-species.faa.gz", "pfam/other-species.bed.gz", examples + renamed + regions, lambda name: f"0{name}"
    )
    labelled("pfam/human-train.faa.gz", "pfam/human-train.bed.gz", regions, lambda name: tuned[tested.index(name)])
    labelled("pfam/human-dev.faa.gz", "pfam/human-dev.bed", [r for r in regions if r[0] in ("P09067", "P62993")])
    labelled("life/life-train.faa.gz", "life/life-train.bed.gz", examples[:2], lambda name: f"fly_{name}")
    labelled(
        "life/life-dev.faa.gz",
        "life/life-dev.bed",
        [r for r in regions if r[0] == "P01112"],
        lambda name: f"fly_{name}",
    )
    # Reversed again by the recipe, these give it hits to take for chance.
    backwards = [f">fly_back{n}\n{proteins[name][::-1]}\n" for n, name in enumerate(tested * 4)]
    write(
        "life/life-train.faa.gz", "".join(backwards + [f">fly_{name}\n{proteins[name]}\n" for name, *_ in examples[:2]])
    )
    for name in ("pfam/near-dev.txt", "life/near-life-dev.txt", "life/near-human-dev.txt"):
        write(name, f"0{examples[0][0]}\n")
    clans = {"PF00018": "CL0010", "PF14604": "CL0010", "PF00046": "CL0123", "PF05920": "CL0123"}
    write("families/new-families.hmm.gz", (source / "two.hmm").read_text())
    write("families/more-families.hmm.gz", (source / "two.hmm").read_text())
    write("unlabelled/swissprot.faa.gz", (source / "relatives.faa").read_text())
    write("unlabelled/pool.faa.gz", "".join(f">pool{n}\n{s[::-1]}\n" for n, s in enumerate([*proteins.values()] * 2)))
    write("meta/pfam-types.tsv.gz", "pfam\ttype\tinterpro\nPF00018\tdomain\tIPR001452\n")
    write("meta/interpro107-names.tsv.gz", "identifier\tname\nIPR001452\tSH3 domain\n")
    write("meta/pfam2go-2026-03-02.txt.gz", "Pfam:PF00018 SH3_1 > GO:protein binding ; GO:0005515\n")
    write("families/consensus.faa.gz", f">PF00240\n{next(read_proteins(source / 'ubiquitin.faa')).sequence}\n")
    write("pfam/Pfam-A.clans.tsv.gz", "".join(f"{m}\t{clan}\tclan\tname{m}\ttext\n" for m, clan in clans.items()))

    related = [*read_proteins(source / "relatives.faa")]
    classes = ["d.15.1.1"] * 5 + ["d.15.1.2"] * 3 + ["d.15.3.1"] * 3 + ["d.2.1.2", "a.1.1.2", "c.47.1.1", "a.3.1.1"]
    records = [f">{p.id} {name}\n{p.sequence[:150]}\n" for p, name in zip(related, classes, strict=True)]
    # Enough unrelated domains that some pass the filter.
    pieces = [s[at : at + 80][::-1] for s in proteins.values() for at in range(0, len(s) - 80, 80)]
    others = [f">other{n} g.{n}.1.1\n{piece}\n" for n, piece in enumerate(pieces)]
    for name, part in (("scop40.faa.gz", records + others), ("tune.faa", records[3:]), ("report.faa", records[:2])):
        write(f"scop/{name}", "".join(part))

    sites = [
        (name, found) for name, sequence in proteins.items() for found in re.finditer("[YF].[YF][QDEK]|WF.N", sequence)
    ]
    rows = "".join(f"{name}\t{m.start() + 1}\t{m.end()}\tsite\t{m[0]}\n" for name, m in sites)
    write("motifs/uniprot_motif_features.tsv", f"acc\tstart\tend\tnote\tpeptide\n{rows}")
    write("motifs/uniprot_motif_features.fasta", "".join(f">{name}\n{proteins[name]}\n" for name in dict(sites)))
    write("elm/classes.tsv", "site\t[YF].[YF][QDEK]|WF.N\nrare\tWWW\n")
    write("elm/instances.bed", "".join(f"{name}\t{m.start()}\t{m.end()}\tsite\n" for name, m in sites))
    write("elm/proteins.faa.gz", (folder / "motifs/uniprot_motif_features.fasta").read_text())
    write("genome/fly_chr2R.first7.6Mb.fa.gz", f">chr\n{''.join(random.Random(0).choices('ACGT', k=4000))}\n")
    write(
        "genome/fly_chr2R.augustus.gtf", "".join(f"chr\tmade\tCDS\t{at}\t{at + 29}\t.\t+\t0\t.\n" for at in (1, 3900))
    )
    return folder
