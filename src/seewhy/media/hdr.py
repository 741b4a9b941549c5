"""From HDR video, as phones record it, to sRGB. Read as it is, it would be grey and pale."""

from functools import cache

import numpy as np

from seewhy.core.arrays import Array

_PQ, _HLG = 16, 18
"""Transfer characteristics, as numbered by ITU-T H.273."""
_WHITE_NITS, _PEAK_NITS = 203, 1000
_BT2020_LUMINANCE = np.array([0.2627, 0.6780, 0.0593], np.float32)
_TO_BT709 = np.array([[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]], np.float32)
_KNEE = 0.3


def is_hdr(transfer: int) -> bool:
    return transfer in (_PQ, _HLG)


@cache
def _light(transfer: int) -> Array:
    """Gives the light of each 16-bit value by ITU-R BT.2100, as a share of the peak."""
    signal = np.linspace(0, 1, 1 << 16)
    if transfer == _HLG:
        light = np.where(signal <= 0.5, signal**2 / 3, (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12)
    else:
        root = signal ** (1 / 78.84375)
        nits = 10_000 * ((root - 0.8359375).clip(0) / (18.8515625 - 18.6875 * root)) ** (1 / 0.1593017578125)
        light = nits / _PEAK_NITS
    return light.astype(np.float32)


def tone_mapped(signal: Array, transfer: int) -> Array:
    """Turns 16-bit BT.2020 pixels into 8-bit sRGB, in which highlights roll off instead of clipping."""
    light = _light(transfer)[signal]
    if transfer == _HLG:
        light *= (light @ _BT2020_LUMINANCE)[..., None] ** 0.2
    light = (light @ _TO_BT709.T * (_PEAK_NITS / _WHITE_NITS)).clip(0)
    excess = (light - _KNEE).clip(0)
    light = np.minimum(light, _KNEE) + excess / (1 + excess / (1 - _KNEE))
    return (255 * light ** (1 / 2.2)).round().astype(np.uint8)
