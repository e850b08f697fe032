"""Makes a crop look as if another camera, day and provider had produced it."""

import cv2
import numpy as np

from .arrays import Image, Random
from .resample import resize


def vary(image: Image, rng: Random, max_coarsening: float, hue_spread: float) -> Image:
    """`max_coarsening` bounds the loss of resolution; `hue_spread` is in radians."""
    if rng.random() < 0.85:
        image = _recolour(image, rng, hue_spread)
    size = image.shape[1::-1]
    if max_coarsening > 1 and rng.random() < 0.35:
        image = resize(image, 1 / rng.uniform(1, max_coarsening))
    roll = rng.random()
    if roll < 0.15:
        image = cv2.GaussianBlur(image, (0, 0), rng.uniform(0.4, 0.9))
    elif roll < 0.45:
        amount = rng.uniform(0.3, 1.5)
        soft = cv2.GaussianBlur(image, (0, 0), rng.uniform(0.8, 1.8))
        image = cv2.addWeighted(image, 1 + amount, soft, -amount, 0)
    if rng.random() < 0.25:
        noise = rng.standard_normal((*image.shape[:2], 1), np.float32) * rng.uniform(1, 6)
        image = np.clip(image + noise, 0, 255).astype(np.uint8)
    if rng.random() < 0.35:
        _, encoded = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, rng.integers(40, 92)])
        image = np.asarray(cv2.imdecode(encoded, cv2.IMREAD_COLOR))
    return np.asarray(cv2.resize(image, size, interpolation=cv2.INTER_LINEAR))


def _recolour(image: Image, rng: Random, hue_spread: float) -> Image:
    grey = np.full((3, 3), 1 / 3)
    about_grey = np.array([[0, -1, 1], [1, 0, -1], [-1, 1, 0]]) / np.sqrt(3)
    hue = rng.normal(0, hue_spread)
    chroma = np.cos(hue) * (np.eye(3) - grey) + np.sin(hue) * about_grey
    mixed = cv2.transform(image, grey + np.exp(rng.normal(0.1, 0.3)) * chroma)

    levels = np.linspace(0, 1, 256)[:, None]
    pivot = float(image[::4, ::4].mean()) / 255
    curve = np.clip((levels - pivot) * np.exp(rng.normal(0.05, 0.2)) + pivot, 0, 1)
    curve = curve ** np.exp(rng.normal(0, 0.2) + rng.normal(0, 0.04, 3))
    curve = curve * np.exp(rng.normal(0, 0.1) + rng.normal(0, 0.03, 3))
    table = np.clip(curve * 255, 0, 255).astype(np.uint8)
    return np.asarray(cv2.LUT(mixed, table[None]))
