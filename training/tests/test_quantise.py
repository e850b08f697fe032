import numpy as np

from geoloupe_training.quantise import quantise


def test_each_channel_keeps_its_own_precision() -> None:
    sizes = np.array([0.0, 1e-3, 1.0, 50.0]).reshape(4, 1, 1, 1)
    kernel = np.random.default_rng(0).uniform(-1, 1, (4, 8, 3, 3)) * sizes
    values, scales = quantise(kernel)
    assert values.dtype == np.int8
    assert (np.abs(values * scales.reshape(4, 1, 1, 1) - kernel) <= sizes / 125).all()


def test_two_integer_products_fit_in_16_bits() -> None:
    """Without VNNI, an x86 processor adds each pair of them in that width."""
    values, _ = quantise(np.array([[5.0, 5.0], [-5.0, -5.0]]))
    assert np.abs(values.astype(int) @ [255, 255]).max() <= np.iinfo(np.int16).max
