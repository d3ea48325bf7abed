"""Fonts for the letters that matplotlib's own font lacks, such as those of a Chinese or Japanese name."""

from contextlib import suppress

from matplotlib import font_manager


def _lacks(path: str, letters: set[str]) -> set[str]:
    font = font_manager.get_font(path)
    return {letter for letter in letters if not font.get_char_index(ord(letter))}


def families_for(text: str) -> tuple[list[str], set[str]]:
    """The font families to draw `text` with, and the letters that no installed font has."""
    families = ["sans-serif"]
    missing = _lacks(font_manager.findfont("DejaVu Sans"), set(filter(str.isprintable, text)))
    # matplotlib's own list of fonts is a cache, which misses those that were installed later.
    installed = font_manager.findSystemFonts() if missing else []
    for path in sorted(installed, key=lambda path: ("Sans" not in path, "Regular" not in path, path)):
        with suppress(OSError, RuntimeError):  # a damaged font, or one of bitmaps
            if missing and (left := _lacks(path, missing)) != missing:
                font_manager.fontManager.addfont(path)
                families.append(font_manager.get_font(path).family_name)
                missing = left
    return families, missing
