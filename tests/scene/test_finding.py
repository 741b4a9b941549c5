import numpy as np
import pytest
from PIL import Image, ImageDraw

from seewhy import Capabilities, Detections
from seewhy.language.nouns import meaning_of
from seewhy.models.registry import Assigned
from seewhy.scene import layout
from seewhy.scene.calibration import calibrated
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


@pytest.mark.parametrize("model", ["facebook/detr-resnet-50", "some other detector"])
def test_duplicates_and_second_labels_count_once(model):
    rows = np.array(
        [
            [0.1, 0.1, 0.5, 0.5, 0.995, 1],
            [0.11, 0.1, 0.5, 0.52, 0.9, 1],
            [0.1, 0.1, 0.5, 0.51, 0.6, 2],
            [0.6, 0.6, 0.9, 0.9, 0.99, 1],
        ]
    )
    found = calibrated([Detections.unpacked(rows)], Assigned(model, "", Capabilities()))
    likely = found[found.scores > 0.5].packed().tolist()
    assert [(round(row[0], 1), row[5]) for row in likely] == [(0.1, 1), (0.6, 1)]


def test_a_faint_box_does_not_borrow_the_score_of_one_that_it_overlaps():
    rows = np.array([[0.2, 0.2, 0.6, 0.8, 0.9, 0], [0.2, 0.2, 0.6, 0.58, 0.03, 0]])
    assert (calibrated([Detections.unpacked(rows)], Assigned("other", "", Capabilities())).scores > 0.5).tolist() == [
        True,
        False,
    ]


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
