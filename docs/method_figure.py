"""Draw the figure of method.md: python docs/method_figure.py test-data/proteins.faa docs/method.png"""

import sys

from matplotlib.figure import Figure

from cavscan import Dictionary, Scanner, read_proteins
from cavscan.native.alignment import Target, column_scores
from cavscan.system.parallel import Workers

(protein,) = (each for each in read_proteins(sys.argv[1]) if each.id == "P62993")
pfam, names = Dictionary.load(), ("SH3_1", "SH2")
with Workers() as workers:
    (embedded,) = Scanner(pfam).finder.embed([protein], workers)

figure = Figure(figsize=(8, 5.2), layout="constrained")
motifs = [pfam.subset([name]).vectors for name in names]
panels = figure.subplots(2, sharex=True, height_ratios=[len(columns) for columns in motifs])
for axes, name, columns in zip(panels, names, motifs, strict=True):
    scores = column_scores(columns, Target(embedded.features))
    edges = 0.5, len(protein.sequence) + 0.5, len(columns) + 0.5, 0.5
    image = axes.imshow(scores, cmap="Blues", vmin=-3, vmax=12, extent=edges, aspect="auto")
    axes.set_ylabel(f"column of {name}")
panels[-1].set_xlabel("residue of GRB2")
figure.colorbar(image, ax=panels, label="score of the residue in the column", shrink=0.7)
figure.savefig(sys.argv[2], dpi=100)
