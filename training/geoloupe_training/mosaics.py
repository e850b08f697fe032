"""Joins crops into grids, and parts them again."""

from torch import Tensor


def joined(crops: Tensor, side: int) -> Tensor:
    _, planes, height, width = crops.shape
    grid = crops.unflatten(0, (-1, side, side)).permute(0, 3, 1, 4, 2, 5)
    return grid.reshape(-1, planes, side * height, side * width)


def parted(mosaics: Tensor, side: int) -> Tensor:
    grid = mosaics.unflatten(3, (side, -1)).unflatten(2, (side, -1)).permute(0, 2, 4, 1, 3, 5)
    return grid.flatten(0, 2)
