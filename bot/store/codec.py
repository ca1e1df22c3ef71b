"""A segment as the database holds it.

Little-endian 64-bit integers come first: the numbers of classes, features and pins, the examples in each class, the
feature ids and the pin ids. Then, compressed with zlib, a row of 32-bit counts for each feature and each pin.
"""

import zlib

import numpy as np

from moodbayes.classifier.counts import Segment
from moodbayes.classifier.table import Table
from moodbayes.storage.errors import StorageError

_ID, _COUNT = np.dtype("<i8"), np.dtype("<i4")
_HEADER = 3


def pack(segment: Segment, *, compress: bool = True) -> bytes:
    features, pins = segment.features, segment.pins
    numbers = [features.width, len(features), len(pins)], segment.examples, features.ids, pins.ids
    compressor = zlib.compressobj(int(compress))
    counts = [
        compressor.compress(np.ascontiguousarray(table.counts, _COUNT).ravel().data) for table in (features, pins)
    ]
    return b"".join((*(np.ascontiguousarray(part, _ID).data for part in numbers), *counts, compressor.flush()))


def unpack(packed: bytes, width: int) -> Segment:
    """Labels that the model has gained since, up to `width`, get counts of zero."""
    try:
        stored_width, features, pins = np.frombuffer(packed, _ID, _HEADER).tolist()
        numbers = np.frombuffer(packed, _ID, _HEADER + stored_width + features + pins).copy()
        _, examples, feature_ids, pin_ids = np.split(numbers, np.cumsum([_HEADER, stored_width, features]))
        # A buffer of any other size would be copied, and no verdict runs meanwhile.
        unpacked = zlib.decompress(memoryview(packed)[numbers.nbytes :], bufsize=4 * stored_width * (features + pins))
        counts = np.frombuffer(unpacked, _COUNT).reshape(features + pins, stored_width)
        if gained := width - stored_width:
            counts, examples = np.pad(counts, ((0, 0), (0, gained))), np.pad(examples, (0, gained))
    except (ValueError, TypeError, OverflowError, zlib.error):
        raise StorageError("The stored counts are damaged; `moodbayes rebuild` recounts them.") from None
    return Segment(Table(feature_ids, counts[:features]), Table(pin_ids, counts[features:]), examples)
