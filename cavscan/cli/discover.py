"""cavscan discover"""

import argparse
import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from cavscan.cli import options
from cavscan.cli.lines import write_lines
from cavscan.cli.reading import add_reading, reading
from cavscan.cli.warned import kept_warnings
from cavscan.core import Region

if TYPE_CHECKING:
    from cavscan.discover import Discoverer, Discovery

log = logging.getLogger(__name__)

_INSTANCES = {
    "bed": "the instances as BED",
    "gff3": "the instances as GFF3",
    "tsv": "the instances as a search's table",
    "a3m": "each motif's alignment, as A3M; a folder gets one file a motif",
    "stockholm": "each motif's alignment, as Stockholm",
}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "proteins", metavar="PROTEINS", help="FASTA or an index, of up to 10,000 proteins and 5,000,000 residues"
    )
    add = parser.add_argument_group("what to find").add_argument
    add("--min-proteins", type=options.count, metavar="N", help="the fewest that share a motif (default: 3)")
    add("--evalue", type=options.positive, metavar="X", help="the highest of a motif (default: 0.05)")
    add("--uncalled", action="store_true", help="look only at what a scan leaves uncalled")
    add("--calls", metavar="FILE", help="an earlier scan's calls, or other annotations; default: scan for Pfam")
    add = parser.add_argument_group("outputs").add_argument
    add("--out", required=True, metavar="FILE", help="the motifs as a dictionary, by custom FILE.cavs")
    add("--name", help="the motifs are NAME1, NAME2 and so on (default: motif)")
    add("--summary", metavar="FILE", help="a table of the motifs (default: standard output, if that is free)")
    add("--report", metavar="FILE", help="an HTML page with each motif's support, logo and alignment")
    for kind, about in _INSTANCES.items():
        add(f"--{kind}", metavar="FILE", help=about)
    add_reading(parser)
    options.add_runtime(parser, "a size, a hub id or a folder; default: that of the index, or else 35M")


def _known_from(path: str | None, calls: Sequence[Region] | None) -> str:
    """What the motifs were checked against. Empty if that was nothing."""
    from cavscan.dictionary import Dictionary

    if calls is None:
        shipped = Dictionary.load()
        return f"the calls of a scan with {shipped.name} {shipped.version} ({len(shipped.motifs):,} motifs)"
    count = sum(not call.lost for call in calls)
    return f"the {options.counted(count, 'call')} of {Path(path or '').name}" * bool(count)


def _how(discoverer: "Discoverer", found: "Discovery", among: str, known: str) -> list[tuple[str, str]]:
    """What the page says of the run."""
    where = f"outside {known}" if discoverer.uncalled and known else "at all residues"
    result = options.counted(len(found.motifs), "motif") if found.motifs else "no motif"
    looked = (
        f"The run looked {where}, and found {result} that {discoverer.min_proteins} or more of {among} share with an "
        f"E-value of up to {discoverer.evalue:g}. Its model was {found.dictionary.model}."
    )
    if discoverer.uncalled and known:
        return [("", looked), ("", "The called residues were left out (--uncalled), and may be shared as well.")]
    checked = f"Known families are {known}." if known else "No known family was looked for, as --calls holds no call."
    return [("", looked), ("", checked)] if found.motifs else [("", looked)]


def run(args: argparse.Namespace) -> None:
    with kept_warnings() as notes:
        _run(args, notes)


def _run(args: argparse.Namespace, notes: Sequence[tuple[str, str]]) -> None:
    from cavscan.dictionary import DEFAULT_DICTIONARY, name_of_file
    from cavscan.discover import Discoverer, within_limits
    from cavscan.embed.models import model_files
    from cavscan.errors import UsageError
    from cavscan.formats.motifs import table
    from cavscan.index import Index
    from cavscan.index.file import is_index
    from cavscan.read.fasta import read_proteins
    from cavscan.report.inputs import regions_on
    from cavscan.write.publish import check_publishable
    from cavscan.write.rankings import write_rankings

    instances = {kind: path for kind in _INSTANCES if (path := getattr(args, kind)) is not None}
    outputs = instances | {
        kind: path for kind in ("out", "summary", "report") if (path := getattr(args, kind)) is not None
    }
    if {"-", "/dev/stdout"}.isdisjoint(outputs.values()):
        outputs.setdefault("summary", "-")
    if args.proteins == args.calls == "-":
        raise UsageError("the proteins and the calls cannot both come from standard input")
    check_publishable(outputs, [args.proteins, args.calls, DEFAULT_DICTIONARY, *model_files(args.model)])
    settings = {
        name: value for name in ("min_proteins", "evalue", "name") if (value := getattr(args, name)) is not None
    }
    discoverer = Discoverer(
        uncalled=args.uncalled, model=args.model, threads=args.threads, device=args.device, **settings
    )
    index = Index(args.proteins) if is_index(args.proteins) else None
    proteins = within_limits(read_proteins(args.proteins, **reading(args)) if index is None else index)
    calls = None if args.calls is None else regions_on(proteins, args.proteins, args.calls)
    with options.progress(None, "step") as bar:

        def advance(stage: str, done: int, total: int) -> None:
            if not bar.disable and stage != bar.desc:
                bar.set_description_str(stage, refresh=False)
                bar.reset(total)
            bar.update(done - bar.n)

        discoverer.progress = advance
        found = discoverer.discover(proteins if index is None else index, calls)
    replace(found.dictionary, name=name_of_file(args.out)).save(args.out)
    write_rankings(found.motifs, instances)
    write_lines([(outputs.get("summary"), table(found.motifs))])
    among = options.counted(found.proteins, "protein")
    among += f" ({found.distinct:,} distinct)" * (found.distinct < found.proteins)
    if args.report:
        logging.getLogger("matplotlib").setLevel(logging.ERROR)  # as in `plot`
        from cavscan.report.motifs import write_motifs_report

        known, title = _known_from(args.calls, calls), Path(args.proteins).name * (args.proteins != "-")
        said = [*_how(discoverer, found, among, known), *notes]
        write_motifs_report(found.motifs, args.report, title, said, checked=bool(known))
    if found.motifs:
        new = f"; {sum(not each.known for each in found.motifs):,} without a known family" * (calls != [])
        log.info("%s in %s%s", options.counted(len(found.motifs), "motif"), among, new)
    else:
        where = " outside the calls" * (args.uncalled and calls != [])
        log.info("found no motif that %s or more of %s share%s", discoverer.min_proteins, among, where)
