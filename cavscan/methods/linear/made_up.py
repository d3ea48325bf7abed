"""Examples for a pattern that comes without any."""

import random

import numpy as np

from cavscan.align.pattern import UNKNOWN, parse_pattern
from cavscan.read.sites import MOST_SITES, dealt
from cavscan.records import USUAL_SHARES


def matches_of(pattern: str) -> list[str]:
    """Its forms come alike often, and the letters that a place allows as often as they do in proteins."""
    forms = parse_pattern(pattern).forms
    sites: list[str] = []
    for form in random.Random(0).sample(forms, min(len(forms), MOST_SITES)):
        shares = (np.array(form.sets)[:, None] >> np.arange(UNKNOWN) & 1) * USUAL_SHARES
        if shares.any(axis=1).all():
            sites += dealt(shares, max(MOST_SITES // len(forms), 1), len(sites))
    return sites
