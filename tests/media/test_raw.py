import io
import struct

import numpy as np
import pytest
from PIL import Image

from seewhy import InputError
from seewhy.media.images import decode

UNDO_ORIENTATION = {2: 0, 3: 3, 4: 1, 5: 5, 6: 2, 7: 6, 8: 4}
BYTE, SHORT, LONG, SIGNED_RATIO = (1, "B"), (3, "H"), (4, "I"), (10, "i")


def corner(color, size=(240, 160)):
    image = Image.new("RGB", size, "blue")
    image.paste(color, (0, 0, size[0] // 3, size[1] // 2))
    return image


def append_directory(file, strip, size, tags):
    """Appends a TIFF directory with its data, and returns where it starts."""
    tags |= {256: (LONG, size[0]), 257: (LONG, size[1]), 273: (LONG, len(file)), 279: (LONG, len(strip))}
    file += strip + bytes(len(strip) % 2)
    entries = b""
    for tag, ((kind, letter), *values) in sorted(tags.items()):
        packed = struct.pack(f"<{len(values)}{letter}", *values)
        place = packed.ljust(4, b"\0") if len(packed) <= 4 else struct.pack("<I", len(file))
        file += packed * (len(packed) > 4)
        entries += struct.pack("<HHI", tag, kind, len(values) // (2 if kind == 10 else 1)) + place
    start = len(file)
    file += struct.pack("<H", len(tags)) + entries + bytes(4)
    return start


def dng(scene, preview, orientation=1):
    """A Bayer mosaic of the scene, under a JPEG preview, as cameras lay them out."""
    scene, preview = (
        image.transpose(UNDO_ORIENTATION[orientation]) if orientation > 1 else image for image in (scene, preview)
    )
    rows, columns = np.indices((scene.height, scene.width))
    mosaic = np.asarray(scene)[rows, columns, rows % 2 + columns % 2].astype("<u2") * 257
    jpeg, file = io.BytesIO(), bytearray(b"II*\0" + bytes(4))
    preview.save(jpeg, "JPEG")
    sensor = {254: (LONG, 0), 258: (SHORT, 16), 259: (SHORT, 1), 262: (SHORT, 32803), 277: (SHORT, 1)}
    sensor |= {33421: (SHORT, 2, 2), 33422: (BYTE, 0, 1, 1, 2)}
    main = {254: (LONG, 1), 258: (SHORT, 8, 8, 8), 259: (SHORT, 7), 262: (SHORT, 6), 277: (SHORT, 3)}
    main |= {274: (SHORT, orientation), 330: (LONG, append_directory(file, mosaic.tobytes(), scene.size, sensor))}
    xyz_to_srgb = (324, -154, -50, -97, 188, 4, 6, -20, 106)
    main |= {50706: (BYTE, 1, 4, 0, 0), 50721: (SIGNED_RATIO, *(n for value in xyz_to_srgb for n in (value, 100)))}
    file[4:8] = struct.pack("<I", append_directory(file, jpeg.getvalue(), preview.size, main))
    return bytes(file)


def strongest(picture, place=(20, 20)):
    return "RGB"[np.argmax(picture.pixels.getpixel(place))]


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize(("preview_size", "seen"), [((240, 160), "G"), ((60, 40), "R"), ((240, 100), "R")])
def test_it_opens_upright_from_a_fitting_preview_or_else_the_sensor(orientation, preview_size, seen):
    picture = decode(dng(corner("red"), corner("lime", preview_size), orientation), "a.dng")
    assert (picture.width, picture.height) == picture.pixels.size == (240, 160)
    assert [strongest(picture, place) for place in ((20, 20), (220, 20), (20, 140))] == [seen, "B", "B"]


def test_boxes_are_in_the_sensors_size_and_a_crop_gets_all_its_pixels():
    data = dng(corner("red"), corner("lime", (120, 80)), 6)
    small, whole = decode(data, "a.dng", 60), decode(data, "a.dng", None)
    assert (small.box, small.pixels.size, strongest(small, (5, 5))) == ((0, 0, 240, 160), (60, 40), "G")
    assert (whole.box, whole.pixels.size, strongest(whole)) == ((0, 0, 240, 160), (240, 160), "R")


def test_content_decides_over_the_name():
    assert decode(dng(corner("red"), corner("lime", (60, 40))), "-").box == (0, 0, 240, 160)
    corner("red").save(jpeg := io.BytesIO(), "JPEG")
    assert strongest(decode(jpeg.getvalue(), "misnamed.nef")) == "R"


def test_a_damaged_file_is_named_and_its_thumbnail_is_not_taken_for_it():
    corner("red", (16, 12)).save(thumbnail := io.BytesIO(), "TIFF")
    for data in (dng(corner("red"), corner("red"))[:5000], thumbnail.getvalue()):
        with pytest.raises(InputError, match=r"a\.dng: .*damaged"):
            decode(data, "a.dng")
