"""Array aliases. Positions are (x, y) in pixels, with (0, 0) at the image's top-left corner."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Image: TypeAlias = NDArray[Any]
"""[height, width, 3] RGB, 0-255."""

Plane: TypeAlias = NDArray[Any]
"""[height, width], or [channel, height, width]."""

Polygon: TypeAlias = NDArray[Any]
"""[corner, 2]."""

Boxes: TypeAlias = NDArray[Any]
"""[box, 4] as left, top, right, bottom."""

Vector: TypeAlias = NDArray[Any]
"""One value for each item."""

Random: TypeAlias = np.random.Generator
