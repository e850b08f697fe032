"""Cuts a validation part from a set's `train` split, whole groups at a time."""

import zlib
from typing import Literal, TypeAlias

from .sources import CARS, DRAWN, ESTONIA, NAIP_TURBINES, OAM, SOUTH_TYROL, UK

Part: TypeAlias = Literal["train", "validation", "test"]

ONE_GROUP_IN = 8

# These sets have too few groups for a hash to give a sensible share.
NAMED_GROUPS = {
    CARS: {"kit_b"},
    OAM: {"catanduanes"},
    NAIP_TURBINES: {"m_4109450_ne", "m_4209428_nw", "m_4109442_se"},
    SOUTH_TYROL: {"306_1471", "313_1463"},
    UK: {"1_0", "1_4", "4_2"},
    ESTONIA: {"2_03", "2_05"},
    DRAWN: {"town4"},
}


def part_of(set_name: str, split: str, group: str) -> Part:
    if split == "test":
        return "test"
    if set_name in NAMED_GROUPS:
        held_out = group in NAMED_GROUPS[set_name]
    else:
        held_out = zlib.crc32(group.encode()) % ONE_GROUP_IN == 0
    return "validation" if held_out else "train"
