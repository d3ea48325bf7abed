"""Examples of Pfam families from the InterPro API."""

import hashlib
import json
import logging
import re
import shutil
import time
from collections.abc import Container, Iterable, Iterator, Sequence
from http.client import HTTPException
from itertools import islice, pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from urllib.parse import urlsplit
from urllib.request import Request, urlopen

from tenacity import Retrying, retry_if_exception, stop_after_attempt, wait_chain, wait_fixed

from cavscan import __version__
from cavscan.core import Protein
from cavscan.errors import CavscanError, UsageError
from cavscan.read.fasta import write_proteins
from cavscan.system.files import is_stream
from cavscan.system.outputs import check_outputs, hidden_path, replacing, text_output
from cavscan.system.publication import publishing

log = logging.getLogger(__name__)

API = "https://www.ebi.ac.uk/interpro/api"
PAGE_SIZE = 200
MAX_PAGE_BYTES = 64 << 20
# Seconds. The pauses between pages and after a 408 are those of InterPro's own client.
TIMEOUT = 120
PAGE_PAUSE = 1
BUSY_PAUSES = (61,) * 31  # The service repeats a 408 from its cache for up to 30 minutes.
ERROR_PAUSES = (2, 10, 30)
_HEADERS = {"Accept": "application/json", "User-Agent": f"cavscan/{__version__}"}
_FAULTS = OSError, HTTPException, ValueError, CavscanError


class Instance(NamedTuple):
    """One copy of a family. A discontinuous domain has several fragments, which rise and do not overlap."""

    protein: Protein
    family: str
    fragments: tuple[tuple[int, int], ...]


class Page(NamedTuple):
    proteins: list[list[Instance]]
    total: int
    """Proteins on all pages."""
    next: str | None


def family_accession(text: str) -> str:
    if match := re.fullmatch(r"(PF[0-9]{5})(\.[0-9]+)?,?", text.strip().upper()):
        return match[1]
    raise UsageError(f"{text!r} is not a Pfam accession such as PF00017")


def _instances(result: Any, family: str) -> Iterator[Instance]:
    metadata = result["metadata"]
    sequence = (result.get("extra_fields") or {}).get("sequence") or metadata["sequence"]
    protein = Protein(metadata["accession"].upper(), sequence.upper(), " ".join((metadata.get("name") or "").split()))
    if not re.fullmatch(r"[A-Z0-9-]+", protein.id) or not re.fullmatch("[A-Z]+", protein.sequence):
        raise ValueError(f"{protein.id[:30]!r} is not a protein")
    if not protein.description.isprintable():
        raise ValueError(f"the name of {protein.id} is not text")
    # The API has used both names.
    for entry in result["entries"] if "entries" in result else result["entry_subset"]:
        if entry["accession"].upper() != family:
            continue
        for location in entry["entry_protein_locations"] or ():
            fragments = sorted((int(part["start"]) - 1, int(part["end"])) for part in location["fragments"])
            inside = all(0 <= start < end <= len(sequence) for start, end in fragments)
            if not fragments or not inside or any(left[1] > right[0] for left, right in pairwise(fragments)):
                raise ValueError(f"a location does not fit {protein.id}, which has {len(sequence)} residues")
            yield Instance(protein, family, tuple(fragments))


def parse_page(body: bytes, family: str) -> Page:
    """One reply of the API. An empty body is that of status 204: nothing found."""
    if not body:
        return Page([], 0, None)
    try:
        reply = json.loads(body)
        proteins = [list(_instances(result, family)) for result in reply["results"]]
        return Page(proteins, int(reply["count"]), str(reply["next"]) if reply["next"] else None)
    except KeyError as error:
        raise CavscanError(f"the reply has no field {error}") from None
    except (ValueError, TypeError, AttributeError, OverflowError, RecursionError) as error:
        raise CavscanError(f"the reply is not what the InterPro API documents: {error}") from None


def _retrying(statuses: Container[int], pauses: Sequence[int]) -> Retrying:
    return Retrying(
        retry=retry_if_exception(lambda error: isinstance(error, _FAULTS) and getattr(error, "code", 0) in statuses),
        wait=wait_chain(*map(wait_fixed, pauses)),
        stop=stop_after_attempt(len(pauses) + 1),
        before_sleep=lambda state: log.info(
            "%s; asking again in %d s", state.outcome and state.outcome.exception(), state.upcoming_sleep
        ),
        reraise=True,
    )


@_retrying({408}, BUSY_PAUSES).wraps
# 0 is a lost connection or a garbled page. The service answers 404 to any fault of its own, such as a busy database.
@_retrying({0, 404, 429, *range(500, 600)}, ERROR_PAUSES).wraps
def _download(url: str, family: str, owed: int) -> tuple[bytes, Page]:
    with urlopen(Request(url, headers=_HEADERS), timeout=TIMEOUT) as response:
        if not (body := response.read(MAX_PAGE_BYTES)) and (response.status != 204 or owed > 0):
            raise CavscanError("the reply is empty" + (f", with {owed:,} proteins still to come" if owed > 0 else ""))
    return body, parse_page(body, family)


def _pages(first: str, family: str, cache: Path) -> Iterator[Page]:
    url: str | None = first
    seen, received, owed = set(), 0, 0
    while url:
        if not re.match(rf"https?://{re.escape(urlsplit(first).hostname or '')}(:\d+)?/", url, re.IGNORECASE):
            raise CavscanError(f"cannot fetch {family}: the next page, {url!r}, is not on the API's host")
        if url in seen:
            raise CavscanError(f"cannot fetch {family}: the pages go round in a circle at {url}")
        seen.add(url)
        kept = cache / f"{hashlib.sha256(url.encode()).hexdigest()[:32]}.json"
        if kept.exists():
            page = parse_page(kept.read_bytes(), family)
        else:
            if any(cache.glob("*.json")):
                time.sleep(PAGE_PAUSE)
            try:
                body, page = _download(url, family, owed)
            except _FAULTS as error:
                raise CavscanError(f"cannot fetch {family} from {url}: {error}") from None
            cache.mkdir(exist_ok=True)
            with publishing(alone=True), replacing(kept) as temporary:
                temporary.write_bytes(body)
        log.info("%s: page %d of %d", family, len(seen), max(len(seen), -(-page.total // PAGE_SIZE)))
        yield page
        received += len(page.proteins)
        url, owed = page.next, page.total - received


def _fetch(
    families: Iterable[str], cache: Path, api: str, unreviewed: bool, max_proteins: int | None
) -> list[Instance]:
    """The families' instances, by protein and start. A page in the folder `cache` is not asked for again."""
    if not re.match(r"https?://[\w.-]+(:\d+)?(/|$)", api):
        raise UsageError(f"{api!r} is not an http or https address")
    found: set[Instance] = set()
    proteins: dict[str, Protein] = {}
    for family in dict.fromkeys(families):
        database = "uniprot" if unreviewed else "reviewed"
        url = f"{api.rstrip('/')}/protein/{database}/entry/pfam/{family}/?page_size={PAGE_SIZE}&extra_fields=sequence"
        results = (result for page in _pages(url, family, cache) for result in page.proteins)
        instances = [instance for result in islice(results, max_proteins) for instance in result]
        if not instances:
            log.warning("InterPro has no %sprotein with %s", "" if unreviewed else "reviewed ", family)
        for instance in instances:
            if proteins.setdefault(instance.protein.id, instance.protein).sequence != instance.protein.sequence:
                raise CavscanError(f"InterPro gave two sequences for {instance.protein.id}; remove {cache} and retry")
        found.update(instances)
    return sorted(found, key=lambda instance: (instance.protein.id, instance.fragments, instance.family))


def _bed_line(instance: Instance) -> str:
    """BED12, whose blocks are the fragments."""
    start, end = instance.fragments[0][0], instance.fragments[-1][1]
    sizes = ",".join(str(right - left) for left, right in instance.fragments)
    offsets = ",".join(str(left - start) for left, _ in instance.fragments)
    fields = (instance.protein.id, start, end, instance.family, 0, ".", start, end, 0)
    return "\t".join(map(str, (*fields, len(instance.fragments), sizes, offsets))) + "\n"


def fetch(families: Iterable[str], fasta: str, bed: str, api: str, unreviewed: bool, max_proteins: int | None) -> None:
    """Write the families' proteins and domains. Until all have come, the pages are kept beside the first file."""
    beside = next((path for path in (fasta, bed) if not is_stream(path)), None)
    with TemporaryDirectory() as elsewhere:
        cache = hidden_path(beside or elsewhere, "pages")
        check_outputs([fasta, bed], [], folders=[cache])
        try:
            instances = _fetch(families, cache, api, unreviewed, max_proteins)
        except CavscanError:
            if beside and cache.exists():
                log.warning("the pages so far are kept in %s; the same command resumes from them", cache)
            raise
        if proteins := {instance.protein.id: instance.protein for instance in instances}:
            with publishing(alone=True), text_output(fasta) as sequences, text_output(bed) as domains:
                write_proteins(proteins.values(), sequences)
                domains.writelines(map(_bed_line, instances))
        shutil.rmtree(cache)
    if not instances:
        raise CavscanError("nothing was found, and nothing was written")
    log.info("wrote %d proteins to %s and %d domains to %s", len(proteins), fasta, len(instances), bed)
