"""Made-up words in many scripts."""

import re
from dataclasses import replace
from pathlib import Path

from numpy.random import default_rng

from inkdex.synthetic.supplies import Supplies

# The first and last letter of each script, and the names of the fonts that have them.
SCRIPTS = [
    ("\u0430\u044f", "Noto(Sans|Serif)-(Regular|Bold)"),
    ("\u03b1\u03c9", "Noto(Sans|Serif)-(Regular|Bold)"),
    ("\u0915\u0939", "Noto(Sans|Serif)Devanagari-"),
    ("\u0995\u09a8", "Noto(Sans|Serif)Bengali-"),
    ("\u0e01\u0e2e", "Noto(Sans|Serif)Thai-"),
    ("\ufe8d\ufef4", "Noto(Sans|Naskh)Arabic-"),
    ("\u05d0\u05ea", "Noto(Sans|Serif)Hebrew-"),
    ("\u4e00\u7000", "wqy-microhei"),
    ("\uac00\ud000", "wqy-microhei"),
]
WORDS = 400  # for each script


def other_scripts(latin: Supplies, folder: Path) -> list[Supplies]:
    rng, files, supplies = default_rng(0), sorted(folder.glob("**/*.tt[fc]")), []
    for (first, last), pattern in SCRIPTS:
        fonts = [str(file) for file in files if re.match(pattern, file.name)]
        longest = 4 if "wqy" in pattern else 9
        words = [
            "".join(map(chr, rng.integers(ord(first), ord(last) + 1, length)))
            for length in rng.integers(2, longest, WORDS)
        ]
        supplies.append(replace(latin, text_fonts=fonts, display_fonts=fonts, words=words))
    return supplies
