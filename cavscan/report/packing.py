"""The data behind a page's scripts, which assets/data.js reads.

The `index` is JSON and is read at once. For each row, the texts that the writers give for it lie in blocks, and a block
is read when one of its rows is saved or aligned.
"""

import base64
import json
import zlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import count, islice

ROWS = 500  # in a block


def element(name: str, content: bytes | bytearray, strategy: int = zlib.Z_RLE) -> str:
    """Residues and scores hardly repeat, so looking for more than runs in them would cost both time and size."""
    compressor = zlib.compressobj(strategy=strategy)
    packed = base64.b64encode(compressor.compress(content) + compressor.flush()).decode()
    # In an attribute, because a sanitiser that drops an element leaves its text on the page.
    return f'<data id="{name}" value="{packed}"></data>\n'


def json_element(name: str, value: object) -> str:
    return element(name, json.dumps(value, separators=(",", ":")).encode(), zlib.Z_DEFAULT_STRATEGY)


def text_elements(name: str, rows: Iterable[Sequence[str]]) -> Iterator[str]:
    """Each row has one text for each of the downloads."""
    left = iter(rows)
    return map(json_element, (f"{name}-{n}" for n in count()), iter(lambda: [*islice(left, ROWS)], []))


def download(texts: str, name: str, file: str, header: str | None = "") -> dict[str, object]:
    """Without a header, the file opens with that of its motif."""
    return {"texts": {"name": texts, "size": ROWS}, "name": name, "file": file, "header": header}
