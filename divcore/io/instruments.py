"""Instruments' files that would pass for tables, and give a verdict that means nothing."""

import re

from divcore.errors import InputError
from divcore.io.sources import Content
from divcore.wording import quoted

# The standard IMS CSV's first line or its line of retention times.
IMS_CSV = re.compile(rb"(?im)^\W*#\W+data.type\W+IMS raw data|^\W*\\\W+tR\W")
_MEA = re.compile(rb"(?m)^Chunk sample count *=")
_HEAD_BYTES = 2**14


def refuse_ims(data: Content, name: str) -> None:
    """Point to the IMS tools if the content is a standard IMS CSV or a G.A.S. .mea file."""
    # UTF-16 pads letters with NUL. The plain searches keep the slower patterns off other files.
    head = data[:_HEAD_BYTES].replace(b"\0", b"")
    marked = b"\\" in head or b"ims raw data" in head.lower()
    if (marked and IMS_CSV.search(head)) or _MEA.search(head):
        raise InputError(
            f"{quoted(name)} is an IMS measurement, not a table of observations. Open it on the "
            "IMS page, or with “divcore ims”. To compare groups of measurements, make a table of "
            "their peaks there (“Several files”, or --peak-matrix), and compare that."
        )
