"""Text and its entities: Telegram's dialect of HTML, and the entities it finds in what people type."""

import re

from tests.stand_in.refusals import RefusalError, require

_TAGS = {
    **dict.fromkeys(["b", "strong"], "bold"),
    **dict.fromkeys(["i", "em"], "italic"),
    **dict.fromkeys(["u", "ins"], "underline"),
    **dict.fromkeys(["s", "strike", "del"], "strikethrough"),
    **dict.fromkeys(["span", "tg-spoiler"], "spoiler"),
    **{name: name for name in ["code", "pre", "blockquote"]},
    "a": "text_link",
}
_NAMED = {"lt": "<", "gt": ">", "amp": "&", "quot": '"'}
_ESCAPE = re.compile(r"&(?:(lt|gt|amp|quot)(?![a-zA-Z])|#(\d{1,7})|#x([0-9a-fA-F]{1,6}));?")
_TAG = re.compile(r"<(/?)([^\s>]*)([^>]*)(>?)")
_HREF = re.compile(r"""href\s*=\s*(["'])(.*?)\1""")
_TYPED = re.compile(
    r"(?P<url>https?://\S+)"
    r"|(?<![\w/<>])(?P<bot_command>/[A-Za-z0-9_]{1,64}(?:@[A-Za-z0-9_]{3,32})?)(?![\w/<>])"
    r"|(?<!\w)(?P<mention>@[A-Za-z0-9_]{4,32})(?!\w)"
)


def units(text):
    """Length as Telegram counts it, in UTF-16 code units."""
    return len(text.encode("utf-16-le")) // 2


def typed_entities(text):
    return [
        {"type": found.lastgroup, "offset": units(text[: found.start()]), "length": units(found[0])}
        for found in _TYPED.finditer(text)
    ]


def render(source, parse_mode, entities=None):
    """The plain text and entities that a reader gets, trimmed as Telegram trims them."""
    text, entities = source, entities or []
    if parse_mode:
        require(parse_mode.lower() == "html", "unsupported parse_mode")
        text, entities = _parse_html(source)
    trimmed = text.strip()
    if not entities:
        return trimmed, []
    cut, size = units(text) - units(text.lstrip()), units(trimmed)
    spans = [
        (max(each["offset"] - cut, 0), min(each["offset"] + each["length"] - cut, size), each) for each in entities
    ]
    kept = [each | {"offset": start, "length": end - start} for start, end, each in spans if end > start]
    return trimmed, sorted(kept, key=lambda each: (each["offset"], -each["length"]))


def _unescape(text):
    return _ESCAPE.sub(lambda code: _NAMED.get(code[1]) or chr(int(code[2]) if code[2] else int(code[3], 16)), text)


def _parse_html(source):
    def malformed(problem, tag, detail=""):
        offset = len(source[: tag.start()].encode())
        return RefusalError(f"can't parse entities: {problem} at byte offset {offset}{detail}")

    pieces, entities, unclosed = [], [], []
    read = written = 0
    for tag in _TAG.finditer(source):
        pieces.append(_unescape(source[read : tag.start()]))
        read, written = tag.end(), written + units(pieces[-1])
        closing, name, attributes = tag[1], tag[2].lower(), tag[3]
        if not tag[4]:
            raise malformed(f"Unclosed {'end' if closing else 'start'} tag", tag)
        if not closing:
            if name not in _TAGS:
                raise malformed(f'Unsupported start tag "{name}"', tag)
            if name == "span" and "tg-spoiler" not in attributes:
                raise malformed('Tag "span" must have class "tg-spoiler"', tag)
            unclosed.append((name, _entity(name, attributes, written)))
            continue
        if not unclosed:
            raise malformed("Unexpected end tag", tag)
        expected, entity = unclosed.pop()
        if name and name != expected:
            raise malformed("Unmatched end tag", tag, f', expected "</{expected}>", found "</{name}>"')
        entities.append(entity | {"length": written - entity["offset"]})
    if unclosed:
        raise RefusalError(f"can't parse entities: Can't find end tag corresponding to start tag \"{unclosed[-1][0]}\"")
    return "".join(pieces) + _unescape(source[read:]), entities


def _entity(tag, attributes, offset):
    entity = {"type": _TAGS[tag], "offset": offset}
    if tag == "blockquote" and "expandable" in attributes:
        entity["type"] = "expandable_blockquote"
    if tag == "a" and (link := _HREF.search(attributes)):
        entity["url"] = _unescape(link[2])
    return entity
