"""Two annotations of the same proteins, whose ids may be spelled differently."""

import logging
from collections.abc import Sequence

from cavscan.core import Region

log = logging.getLogger(__name__)


def with_ids_of(model: Sequence[Region], regions: Sequence[Region]) -> list[Region]:
    from cavscan.read.names import with_ids

    ids = {region.protein for region in model}
    renamed = with_ids(regions, ids)
    if model and regions and ids.isdisjoint(region.protein for region in renamed):
        log.warning("the files share no protein id: %s against %s, for example", model[0].protein, regions[0].protein)
    return renamed
