"""From any colour profile and transparency to plain sRGB."""

import io

import numpy as np
from PIL import Image, ImageCms, ImageFilter


def to_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    alpha = image.getchannel("A") if image.mode in ("RGBA", "LA") else None
    colors = image.convert(image.mode.removesuffix("A"))
    converted = None
    if profile:
        try:
            source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
            converted = ImageCms.profileToProfile(colors, source, ImageCms.createProfile("sRGB"), outputMode="RGB")
        except (OSError, ImageCms.PyCMSError):
            converted = None  # Viewers, too, ignore a profile that is broken or for another colour space.
    result = converted or colors.convert("RGB")
    if alpha:
        result = Image.composite(result, Image.new("RGB", result.size, _backdrop(result, alpha)), alpha)
    result.info = {}
    return result


def _backdrop(colors: Image.Image, alpha: Image.Image) -> str:
    """Chooses what shows through transparency: white, unless that would hide light marks drawn straight onto it."""
    rim = (np.asarray(alpha) > 127) & (np.asarray(alpha.filter(ImageFilter.BoxBlur(2))) < 230)
    levels = np.asarray(colors).min(axis=2)[rim]
    if not levels.size or (levels > 215).mean() < 0.2:
        return "white"
    return "gray" if (np.asarray(colors.convert("L"))[rim] < 100).mean() > 0.05 else "#303030"
