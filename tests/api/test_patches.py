import pytest
from fakes import program
from hypothesis import given
from hypothesis import strategies as st

from seewhy.api.channel import Image
from seewhy.api.functions import coerce_to_numeric, distance
from seewhy.api.patches import ImagePatch


@pytest.mark.parametrize(
    ("expression", "answer"),
    [
        ("[(d.left, d.lower, d.right, d.upper) for d in scene.find('cup')]", "80, 70, 100, 90"),
        ("scene.find('cup')[0].vertical_center > scene.find('dog')[0].vertical_center", "yes"),
        ("len(scene.find('object'))", "3"),
        ("scene.crop(0, 0, 100, 60).count('dogs')", "1"),
        ("scene.crop(100, 0, 200, 100).crop(110, 0, 190, 70).find('dog')[0].left", "120"),
        ("ImagePatch(image, 10, 20, 50, 80).width", "40"),
        ("scene.exists('cat')", "no"),
        ("scene.find('dog').pick('leftmost').color()", "red"),
        ("scene.find('dog').where('blue').one().is_at('right')", "yes"),
        ("len(scene.find('dog').where_not('blue'))", "1"),
        ("scene.count('red dogs')", "1"),
        ("scene.find('dog')[1].verify_property('dog', 'blue')", "yes"),
        ("scene.find('dog')[0].best_text_match(['green', 'red'])", "red"),
        ("best_image_match(scene.find('dog'), ['blue'], return_index=True)", "1"),
        ("best_image_match([], ['blue']) is None", "yes"),
        ("scene.find('dog')[0].compute_depth() < scene.find('dog')[1].compute_depth()", "yes"),
        ("scene.find('dog').pick('farthest').left", "120"),
        ("len(scene.find('dog').related('left of', scene.find('cup')))", "1"),
        ("len(scene.find('dog').related('near', scene.find('cat')))", "0"),
        ("scene.the('cup').is_related('above', scene.find('dog'))", "yes"),
        ("scene.the('cup').overlaps_with(90, 80, 150, 100)", "yes"),
        ("scene.find('dog').all('red')", "no"),
        ("process_guesses('Which city?', ['Paris', 'Rome'])", "paris"),
        ("round(rsa_listener([[1, 1], [1, 0]])[0][1], 2)", "0.75"),
        ("scene.the('cup').is_between(*scene.find('dog'))", "yes"),
        ("len(scene.find('object').between(scene.the('cup'), scene.find('dog').pick('leftmost')))", "0"),
        ("scene.find('object').nearest_to(scene.find('dog').pick('rightmost')).kind()", "cup"),
        ("scene.find('dog').farthest_from(scene.crop(0, 0, 9, 9)).left", "120"),
        ("len(scene.find('dog').at('bottom left'))", "1"),
        ("(scene.find('cup') + scene.find('dog')).pick('topmost').kind()", "cup"),
        ("[f([o.kind() for o in scene.find('object')]) for f in (most_common, least_common)]", "dog, cup"),
        ("scene.llm_query('Capital?', long_answer=False)", "paris"),
        ("[True, 2.0, 'x']", "yes, 2, x"),
    ],
)
def test_the_api_on_a_known_scene(run, expression, answer):
    result = run(program(f"return {expression}"))
    assert (result.error, result.answer) == (None, answer)


def test_a_filter_gives_back_the_programs_own_patches(run):
    lines = ("dogs = scene.find('dog')", "dogs[0].tag = 7", "return dogs.where('red')[0].tag")
    assert run(program(*lines)).value == 7


def test_a_program_may_catch_a_missing_object(run):
    assert run(program("try:", "    scene.the('cat')", "except NotFoundError:", "    return 'none'")).answer == "none"


def test_returned_patches_fill_boxes_from_the_top_left(run):
    assert run(program("return scene.find('dog')")).boxes == [[20, 50, 60, 90], [120, 40, 180, 90]]


def test_text_is_read_and_matched_by_whole_words(run, models):
    models.lines = [{"text": "MAIN St.", "score": 0.99, "box": [0.1, 0.1, 0.4, 0.2]}]
    assert (
        run(program("return [scene.read_text(), scene.says('main st'), scene.says('rain'), scene.says('mai')]")).answer
        == "MAIN St., yes, no, no"
    )


def test_the_base_language_model_is_not_trusted(run):
    assert run(program("return llm_query('Capital of France?', long_answer=False)")).confidence <= 0.3


@pytest.mark.parametrize(
    ("source", "count"),
    [
        (program("return 1"), 2),
        ("def execute_command(images):\n    return ImagePatch(images[1]).count('dog')", 1),
        ("def execute_command(images):\n    return len(image_patches(images, 2))", 3),
    ],
)
def test_another_number_of_images_is_a_clear_error(run, source, count):
    assert "was written for" in run(source, count).error["message"]


@given(st.lists(st.integers(0, 500), min_size=4, max_size=4))
def test_a_box_survives_both_changes_of_origin(values):
    (x0, x1), (y0, y1) = sorted(values[:2]), sorted(values[2:])
    region = {"image": 0, "box": [x0, y0, x1, y1], "name": "thing", "score": 0.5}
    patch = ImagePatch(Image(0, 600, 500))._patch(region)
    assert (patch.upper, patch.lower, patch.height) == (500 - y0, 500 - y1, y1 - y0)
    assert patch._region() == region


def test_distance_is_the_gap_or_minus_iou():
    scene = ImagePatch(Image(0, 100, 100))
    assert distance(scene.crop(0, 0, 10, 10), scene.crop(13, 14, 20, 20)) == 5
    assert distance(scene.crop(0, 0, 10, 10), scene.crop(0, 0, 10, 20)) == -0.5
    assert distance(2, 7) == 5


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("about 12 cm", 12),
        ("10-15", 10),
        ("-3.5", -3.5),
        ("1,200", 1200),
        ("twenty-one", 21),
        ("two-three", 2),
        ("one hundred and five", 105),
    ],
)
def test_coerce_to_numeric(text, number):
    assert coerce_to_numeric(text) == number
