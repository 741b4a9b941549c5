from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageDraw

from seewhy import Detections, fitted
from seewhy.backends import yolo
from seewhy.language.nouns import meaning_of
from seewhy.scene import layout
from seewhy.scene.calibration import calibrated, calibrated_finds
from seewhy.scene.reading import chance_written
from seewhy.scene.shapes import find_shapes

LABELS = [
    "person",
    "dog",
    "cat",
    "refrigerator",
    "knife",
    "bus",
    "horse",
    "hot dog",
    "wine glass",
    "cup",
    "dining table",
    "giraffe",
    "bear",
]


@pytest.mark.parametrize(
    ("name", "labels", "scope"),
    [
        ("People", {"person"}, "same"),
        ("knives", {"knife"}, "same"),
        ("buses", {"bus"}, "same"),
        ("the fridge", {"refrigerator"}, "same"),
        ("hot dogs", {"hot dog"}, "same"),
        ("wine glasses", {"wine glass"}, "same"),
        ("girafes", {"giraffe"}, "same"),
        ("cups of coffee", {"cup"}, "same"),
        ("man with a dog", {"person"}, "narrower"),
        ("kids", {"person"}, "narrower"),
        ("puppies", {"dog"}, "narrower"),
        ("pets", {"cat", "dog"}, "wider"),
    ],
)
def test_everyday_words_map_onto_classes(name, labels, scope):
    meaning = meaning_of(name, LABELS)
    assert (meaning.labels, meaning.scope) == (labels, scope)


@pytest.mark.parametrize(
    "name", ["muffin", "house", "beard", "glasses", "dog collar", "table lamp", "picture of a dog"]
)
def test_other_nouns_are_not_forced_onto_a_class(name):
    assert meaning_of(name, LABELS) is None


def counted(rows, fits=None, even_score=0.25):
    found = calibrated(Detections.unpacked(np.array(rows)), fits, even_score)
    return [(round(row[0], 1), row[5]) for row in found[found.scores >= 0.5].packed().tolist()]


@pytest.mark.parametrize("fits", [fitted.load_json("detectors")["facebook/detr-resnet-50"], None])
def test_duplicates_and_second_labels_count_once(fits):
    rows = [
        [0.1, 0.1, 0.5, 0.5, 0.995, 1],
        [0.11, 0.1, 0.5, 0.52, 0.9, 1],
        [0.1, 0.1, 0.5, 0.51, 0.93, 2],
        [0.6, 0.6, 0.9, 0.9, 0.99, 1],
    ]
    assert sorted(counted(rows, fits)) == [(0.1, 1), (0.6, 1)]


def test_an_unfitted_detector_keeps_boxes_from_its_makers_threshold():
    rows = [[0.1, 0.1, 0.3, 0.5, 0.27, 0], [0.5, 0.1, 0.7, 0.5, 0.23, 0]]
    assert counted(rows, even_score=yolo.BACKEND.capabilities.even_score) == [(0.1, 0)]


def test_a_child_inside_an_adults_box_is_counted():
    assert len(counted([[0.2, 0.1, 0.7, 0.9, 0.95, 0], [0.3, 0.5, 0.5, 0.9, 0.5, 0]])) == 2


@pytest.mark.parametrize("fits", [fitted.load_json("detectors")["google/owlvit-base-patch32"], None])
def test_a_finders_box_around_a_group_adds_nothing(fits):
    boxes = [(0.1, 0.4, 0.3, 0.6), (0.4, 0.4, 0.6, 0.6), (0.7, 0.4, 0.9, 0.6), (0.1, 0.38, 0.9, 0.62)]
    raw = replace(Detections.of(boxes, [0.5, 0.45, 0.4, 0.3]), embeddings=np.array([[1, 0]] * 3 + [[0.85, 0.527]]))
    assert (calibrated_finds(raw, fits, 0.1).scores >= 0.5).sum() == 3


def test_drawn_shapes_are_found_also_after_jpeg(tmp_path):
    image = Image.new("RGB", (700, 300), "white")
    draw = ImageDraw.Draw(image)
    for x, sides, color in ((80, 3, "red"), (220, 5, "green"), (360, 6, "blue")):
        draw.regular_polygon((x, 80, 55), sides, fill=color)
    draw.ellipse((440, 30, 540, 130), fill="orange", outline="black", width=3)
    draw.rectangle((40, 180, 240, 260), fill="purple")
    draw.rectangle((300, 180, 380, 260), outline="black", width=4)
    image.save(tmp_path / "shapes.jpg", quality=90)
    for version in (image, Image.open(tmp_path / "shapes.jpg")):
        assert sorted(shape["kind"] for shape in find_shapes(version)) == [
            "circle",
            "hexagon",
            "pentagon",
            "rectangle",
            "square",
            "triangle",
        ]


def test_shapes_of_similar_colors_are_all_found():
    image = Image.new("RGB", (200, 60), "white")
    for place, red in enumerate((0, 25, 50, 75)):
        ImageDraw.Draw(image).circle((25 + 50 * place, 30), 15, (red, 0, 200))
    assert [shape["kind"] for shape in find_shapes(image)] == ["circle"] * 4


def test_a_photo_has_no_drawn_shapes(samples):
    assert find_shapes(Image.open(samples / "coffee.jpg")) == []


@pytest.mark.parametrize(
    ("relation", "holds"),
    [
        ("on", True),
        ("above", True),
        ("touching", True),
        ("near", True),
        ("smaller than", True),
        ("below", False),
        ("containing", False),
        ("far from", False),
    ],
)
def test_a_cup_on_a_table(relation, holds):
    assert (layout.relation_chance(relation, (40, 30, 60, 58), (0, 50, 100, 100), lambda _: 1.0) > 0.5) is holds


@pytest.mark.parametrize("corners", [[(0, 5), (90, 0), (40, 9)], [(5, 0), (0, 90), (9, 40)]], ids=["row", "column"])
def test_the_middle_one_is_found_along_the_line_that_they_form(corners):
    keys = layout.order_keys("middle", [(x, y, x + 10, y + 10) for x, y in corners], None)
    assert np.argmin(keys) == 2


def test_overlapping_boxes_far_apart_in_depth_do_not_touch():
    assert layout.relation_chance("touching", (40, 30, 60, 58), (0, 50, 100, 100), lambda box: 1.0 + box[0]) < 0.1


@pytest.mark.parametrize(
    ("text", "is_written"),
    [("2012", True), ("2013", False), ("sunset blvd", True), ("sunrise", False), ("4.25", True), ("4.75", False)],
)
def test_reading_forgives_the_readers_slips_but_not_near_misses(text, is_written):
    lines = [{"text": line, "score": 0.97} for line in ("Sunset", "IMAGE 2O12", "$3.75", "$4.25", "Blvd")]
    assert (chance_written(lines, text) > 0.5) is is_written
