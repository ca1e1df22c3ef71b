"""Segments as the database holds them."""

import numpy as np

from moodbayes.classifier.labels import LABELS
from moodbayes.classifier.segment import Segment
from moodbayes.classifier.table import Table
from moodbayes.storage.errors import StorageError
from moodbayes.storage.segments import PackedSegment

_ID, _COUNT = "<i8", "<i4"


def pack(segment: Segment) -> PackedSegment:
    return PackedSegment(
        np.asarray(segment.examples, _ID).tobytes(),
        *_pack_table(segment.features),
        *_pack_table(segment.terms),
        "\0".join(segment.names).encode(errors="surrogatepass"),
        *_pack_table(segment.pins),
    )


def unpack(packed: PackedSegment) -> Segment:
    try:
        return Segment(
            _unpack_table(packed.feature_ids, packed.feature_counts),
            _unpack_table(packed.term_ids, packed.term_counts),
            packed.term_names.decode(errors="surrogatepass").split("\0") if packed.term_ids else [],
            _unpack_table(packed.pin_ids, packed.pin_counts),
            np.frombuffer(packed.example_counts, _ID).reshape(len(LABELS)),
        )
    except (ValueError, TypeError):
        raise StorageError("The stored counts are damaged; `moodbayes rebuild` recounts them.") from None


def _pack_table(table: Table) -> tuple[bytes, bytes]:
    return np.asarray(table.ids, _ID).tobytes(), np.asarray(table.counts, _COUNT).tobytes()


def _unpack_table(packed_ids: bytes, packed_counts: bytes) -> Table:
    ids = np.frombuffer(packed_ids, _ID)
    return Table(ids, np.frombuffer(packed_counts, _COUNT).reshape(len(ids), len(LABELS)))
