"""Imagery that only a teacher labels, so that each net meets every kind of place."""

from .. import sources
from ..stage import Feed

SHARES = {
    sources.INRIA: 12,
    sources.MERCED: 10,
    sources.CALIFORNIA: 10,
    sources.CANNES: 10,
    sources.BANEPA: 7,
    sources.NAMIE: 7,
    sources.OAM: 7,
    sources.KOREA: 7,
    sources.BERN: 6,
    sources.UK: 5,
    sources.SOUTH_TYROL: 5,
    sources.ESTONIA: 4,
    sources.PARDUBICE_CENTRE: 3,
    sources.PARDUBICE_SUBURB: 3,
    sources.CARS: 3,
    sources.ESTONIA_COAST: 1,
}


def unlabelled(share: float) -> tuple[Feed, ...]:
    total = sum(SHARES.values())
    return tuple(Feed(source, share * part / total) for source, part in SHARES.items())
