"""The flags that settle what a file leaves open."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from moodbayes.classifier.labels import Label


@dataclass(frozen=True)
class ReadOptions:
    """Each field is the flag of the same name. Columns and other parts go by name or by number from 1."""

    label: Label | None = None
    text_column: str | None = None
    label_column: str | None = None
    scheme: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    member: str | None = None
    conversation: str | None = None
    skip_unknown: bool = False
    tags: bool = False
    date_column: str | None = None
    date_order: str | None = None
    topic_column: str | None = None
