"""Cleaning text that people give, so that it cannot steer a terminal or break a line."""

import re

CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")
"""With the surrogates that stand for the bytes of a file name that is not UTF-8."""

_STEERING = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")


def plain_line(line: str) -> str:
    """Tabs stay. Any other control character becomes a blank if it is one, and else the replacement character."""
    return _STEERING.sub(lambda match: " " if match[0].isspace() else "\ufffd", line)


def plain(text: str) -> str:
    return plain_line(text).replace("\t", " ")


def comma_list(text: str) -> list[str]:
    return [item.strip() for item in text.split(",") if item.strip()]
