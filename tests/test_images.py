import io
import struct
import zlib

import numpy as np
import pillow_heif
import pytest
from PIL import Image, ImageCms

from seewhy import InputError
from seewhy.media.images import as_file_bytes, decode, open_picture

UNDO_ORIENTATION = {2: 0, 3: 3, 4: 1, 5: 5, 6: 2, 7: 6, 8: 4}


def saved(image, kind, **options):
    pillow_heif.register_heif_opener()
    buffer = io.BytesIO()
    image.save(buffer, kind, **options)
    return buffer.getvalue()


def red_corner():
    image = Image.new("RGB", (120, 80), "blue")
    image.paste("red", (0, 0, 40, 40))
    return image


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF", "HEIF"])
@pytest.mark.parametrize("orientation", UNDO_ORIENTATION)
def test_every_orientation_opens_upright(kind, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    picture = decode(saved(red_corner().transpose(UNDO_ORIENTATION[orientation]), kind, exif=exif.tobytes()), "photo")
    assert (picture.width, picture.height) == picture.pixels.size == (120, 80)
    assert picture.pixels.getpixel((10, 10))[0] > 200


@pytest.mark.parametrize("mode", ["RGBA", "LA", "P"])
def test_transparency_lies_over_white(mode):
    data = saved(Image.new(mode, (8, 8), 0), "PNG", **({"transparency": 0} if mode == "P" else {}))
    assert decode(data, "clear").pixels.getpixel((0, 0)) == (255, 255, 255)


def test_sixteen_bit_grey_keeps_its_tones():
    picture = decode(saved(Image.fromarray(np.array([[0, 32768, 65535]], np.uint16)), "PNG"), "grey")
    assert np.asarray(picture.pixels)[0, :, 0].tolist() == [0, 128, 255]


def test_a_profile_is_applied():
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = profile.replace(b"rXYZ", b"____").replace(b"bXYZ", b"rXYZ").replace(b"____", b"bXYZ")
    red, _, blue = decode(
        saved(Image.new("RGB", (4, 4), "red"), "PNG", icc_profile=swapped), "swapped"
    ).pixels.getpixel((0, 0))
    assert blue > 240 > 15 > red


def test_an_animation_gives_its_first_frame():
    data = saved(
        Image.new("RGB", (8, 8), "red"), "GIF", save_all=True, append_images=[Image.new("RGB", (8, 8), "blue")]
    )
    assert decode(data, "moving").pixels.getpixel((0, 0)) == (255, 0, 0)


def test_a_large_photo_is_shrunk_but_keeps_its_size_for_boxes():
    picture = decode(saved(Image.new("RGB", (6000, 4000)), "JPEG"), "large")
    assert (picture.width, picture.height) == (6000, 4000)
    assert 1024 <= picture.pixels.width <= 2048


def test_a_pillow_image_survives_the_trip():
    assert decode(as_file_bytes(red_corner()), "given").pixels.tobytes() == red_corner().tobytes()


def huge_png():
    data = bytearray(saved(Image.new("L", (1, 1)), "PNG"))
    data[16:24] = struct.pack(">II", 20000, 20000)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    return bytes(data)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"hello", "not an image"),
        (saved(Image.effect_noise((99, 99), 50), "JPEG")[:2000], "cut off"),
        (huge_png(), "260 megapixels"),
    ],
    ids=["empty", "text", "cut", "huge"],
)
def test_a_bad_file_is_named_with_its_cause(data, cause):
    with pytest.raises(InputError, match=f"^bad.jpg: .*{cause}"):
        decode(data, "bad.jpg")


def test_a_missing_file_and_a_folder_are_told_apart(tmp_path):
    with pytest.raises(InputError, match="no such file"):
        open_picture(tmp_path / "gone.jpg")
    with pytest.raises(InputError, match="is a folder"):
        open_picture(tmp_path)
