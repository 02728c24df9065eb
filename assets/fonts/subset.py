"""Makes the fonts in this folder from Liberation 2. Usage: subset.py FOLDER_OF_LIBERATION_TTFS"""

import sys
from pathlib import Path

from fontTools import subset
from fontTools.ttLib import TTFont
from fontTools.ttLib.removeOverlaps import removeOverlaps

UNICODES: str = "20-7E,A0-17F,218-21B,384-3CE,400-45F,490-491,2010-2044,20AC,2122,2190-2195,2202-2265"
STYLES: dict[str, str] = {"Regular": "", "Bold": "-bold", "Italic": "-italic", "BoldItalic": "-bold-italic"}


def make(source: Path, name: str, target: Path) -> None:
    font = TTFont(source, recalcTimestamp=False)
    # Names 0, 13 and 14 are the copyright and the licence. The others hold the reserved name.
    options = subset.Options(
        hinting=False, legacy_kern=True, layout_features=[], notdef_outline=True, name_IDs=[0, 2, 13, 14]
    )
    options.drop_tables += ["GDEF", "GPOS", "GSUB", "FFTM"]
    subsetter = subset.Subsetter(options)
    subsetter.populate(unicodes=subset.parse_unicodes(UNICODES))
    subsetter.subset(font)
    removeOverlaps(font)
    for name_id, text in ((1, name), (4, f"{name} {font['name'].getDebugName(2)}"), (6, f"ivlab-{target.stem}")):
        font["name"].setName(text, name_id, 3, 1, 0x409)
    font.save(target)


for family in ("Serif", "Sans", "Mono"):
    for style, suffix in STYLES.items():
        target = Path(__file__).with_name(f"{family.lower()}{suffix}.ttf")
        make(Path(sys.argv[1], f"Liberation{family}-{style}.ttf"), f"ivlab {family}", target)
