"""When a verdict is unsure: the likeliest class is not likely enough, or too little of the text is understood."""

import numpy as np

from moodbayes.classifier.tuned.families import Group

SURE_FROM = 0.5

# Points for a feature that is strange, known to the base, or taught by the chat. A text needs more than 0 in all.
# Phrases tell English from a language that merely shares some words with it, and kana tell Japanese from Chinese.
_POINTS = {
    Group.LATIN_WORDS: (-1, 1, 2),
    Group.LATIN_PHRASES: (-0.75, 1, 1),
    Group.HAN_WORDS: (-1, 1, 2),
    Group.HAN_PHRASES: (-0.125, 0.125, 0.125),
    Group.OTHER_WORDS: (-2, 1, 2),
    Group.OTHER_PHRASES: (-0.25, 1, 1),
    Group.GENERAL: (0, 0, 0),
    Group.CHINESE_GENERAL: (0, 0, 0),
}
UNDERSTANDING = np.array([_POINTS[group] for group in Group]).T.ravel()
"""The points of a strange feature of each group, then of a known one, then of a taught one."""
