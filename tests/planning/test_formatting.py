import pytest

from seewhy.planning import synthetic
from seewhy.planning.formatting import as_program
from training.planner.pairs import written_examples


def body(expression, image_count=1):
    return [line.strip() for line in as_program(expression, image_count).splitlines()[2:]]


def test_each_look_gets_a_named_line_and_each_loop_a_named_variable():
    assert body('all(o.is_related("near", find("fork")) for o in find("plate"))') == [
        'plates = scene.find("plate")',
        'forks = scene.find("fork")',
        'return all(plate.is_related("near", forks) for plate in plates)',
    ]


def test_what_may_raise_is_not_moved_before_its_guard():
    assert body('exists("cat") and the("cat").matches("black")') == [
        'return scene.exists("cat") and scene.the("cat").matches("black")'
    ]


def test_no_name_shadows_a_builtin():
    assert body('the("list").color()')[0] == 'the_list = scene.the("list")'


def test_a_comprehension_gets_the_methods_of_patches():
    assert "Patches([" in body('[o for o in find("bus") if o.width > o.height].pick("largest")')[-1]


def test_the_taught_labels_become_programs_that_run():
    for example in [one for one in written_examples() if one.label != "ask"][::12]:
        program = as_program(example.label, example.image_count)
        assert len(synthetic.answers_of(program, program, example.image_count, 2)) == 2


@pytest.mark.parametrize(
    ("first", "second", "alike"),
    [
        ('count("dog") > 2', 'len(find("dogs")) >= 3', True),
        ('count("dog") > 2', 'count("dog") >= 2', False),
        ('count("red car")', 'len(find("car").where("red"))', True),
        ('len(find("man").where("wearing hats"))', 'sum(o.matches("with a hat") for o in find("man"))', True),
        ('len(find("man").where("tall"))', 'len(find("man").where_not("tall"))', False),
        ('len(find("man").where("tall"))', 'count("man")', False),
        ('count("cat") - count("dog")', 'count("dog") - count("cat")', False),
        ('the("cup").is_related("left of", the("jug"))', 'the("jug").is_related("right of", the("cup"))', True),
        ('the("cup").is_related("on", the("jug"))', 'the("jug").is_related("on", the("cup"))', False),
        ('find("cup").pick("leftmost").color()', 'find("cup").pick("rightmost").color()', False),
        ('exists("cat")', 'count("cat")', False),
    ],
)
def test_programs_are_compared_by_what_they_answer(first, second, alike):
    assert synthetic.behave_alike(as_program(first, 1), as_program(second, 1), 1) is alike
