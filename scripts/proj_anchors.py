"""Writes where PROJ puts the middle of each EPSG system. Needs pyproj.

python scripts/proj_anchors.py > crates/geodata/src/crs/anchors.csv
"""

import math

from pyproj import Transformer, database, proj_version_str
from pyproj.enums import PJType
from pyproj.exceptions import ProjError

KINDS = [PJType.PROJECTED_CRS, PJType.GEOGRAPHIC_2D_CRS]


def main() -> None:
    print(f"# code,x,y,longitude,latitude by PROJ {proj_version_str}, from the EPSG Dataset (IOGP)")
    systems = database.query_crs_info(auth_name="EPSG", pj_types=KINDS, allow_deprecated=True)
    for system in sorted(systems, key=lambda system: int(system.code)):
        if system.area_of_use is None:
            continue
        west, south, east, north = system.area_of_use.bounds
        lon = round((west + (east - west) % 360 / 2 + 180) % 360 - 180, 1)
        lat = round((south + north) / 2, 1)
        try:
            x, y = Transformer.from_crs(4326, int(system.code), always_xy=True).transform(lon, lat)
        except ProjError:
            continue
        digits = 0 if system.type == PJType.PROJECTED_CRS else 5
        if math.isfinite(x + y):
            print(f"{system.code},{x:.{digits}f},{y:.{digits}f},{lon},{lat}")


if __name__ == "__main__":
    main()
