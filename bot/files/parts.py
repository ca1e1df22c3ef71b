"""Choosing one of a file's named parts: a sheet, a chat, or a file in an archive."""

import re
from collections.abc import Sequence

from moodbayes.errors import Phrase
from moodbayes.files.errors import Choice, ContentError, first_few, quoted

_KINDS = {"sheet": Phrase("sheets"), "conversation": Phrase("chats"), "member": Phrase("files or lists")}


def choose_part(option: str, wanted: str | None, names: Sequence[str], likely: Sequence[int]) -> int:
    """The place of the one that is `wanted`, by name or by number from 1, or else of the only `likely` one."""
    if wanted is None and len(likely) == 1:
        return likely[0]
    if wanted is not None:
        typed, folded = wanted.strip().casefold(), [name.strip().casefold() for name in names]
        if typed in folded:
            return folded.index(typed)
        if re.fullmatch("[0-9]{1,9}", typed) and 1 <= int(typed) <= len(names):
            return int(typed) - 1
    if not likely:
        raise ContentError("it is empty")
    listed = {"flag": f"--{option}", "parts": first_few([f"{place + 1} ({quoted(names[place])})" for place in likely])}
    if wanted is None:
        error = ContentError("it has several {kind}; choose one of {parts} with {flag}", kind=_KINDS[option], **listed)
    else:
        error = ContentError("it has no {name}; {flag} takes one of {parts}", name=quoted(wanted), **listed)
    # With a leading zero, a number cannot be taken for a name such as "2".
    raise error.settled_by(Choice(option, f"0{place + 1}", names[place]) for place in likely)
