import pytest

from seewhy.execution.validation import check_program
from seewhy.planning import synthetic
from seewhy.planning.formatting import as_program
from seewhy.planning.lifting import lifted

DOG, CAT = (f'video.when(lambda f: f.exists("{noun}"))' for noun in ("dog", "cat"))
CARS = 'video.tracks("car")'


def body(program):
    check_program(program)
    return [line.strip() for line in program.splitlines()[2:]]


@pytest.mark.parametrize(
    ("expression", "lines"),
    [
        (f"{DOG}.first()", ['with_dog = video.when(lambda frame: frame.exists("dog"))', "return with_dog.first()"]),
        (f'len({CARS}.going("left"))', ['cars = video.tracks("car").going("left")', "return len(cars)"]),
        ('video.at(12).exists("cat")', ["moment = video.at(12)", 'return moment.exists("cat")']),
        ('video.most(lambda f: count("cup"))', ['return video.most(lambda frame: frame.count("cup"))']),
        (
            f'[t for t in {CARS} if t.duration() > 5].pick("first").direction()',
            [
                'cars = video.tracks("car")',
                'thing = Tracks([car for car in cars if car.duration() > 5]).pick("first")',
                "return thing.direction()",
            ],
        ),
    ],
)
def test_a_program_about_a_video_names_its_looks(expression, lines):
    assert body(as_program(expression, 1)) == lines


@pytest.mark.parametrize(
    ("first", "second", "alike"),
    [
        (f"{DOG}.ever()", f"len({DOG}) > 0", True),
        (f"{DOG}.ever()", 'exists("dog")', True),
        (f"{DOG}.ever()", f"{DOG}.always()", False),
        (f"{DOG}.ever()", f"{CAT}.ever()", False),
        (f"{DOG}.first()", f"{DOG}.last()", False),
        (f"{DOG}.always()", 'not video.when(lambda f: not f.exists("dog")).ever()', True),
        (f"{DOG}.starts_before({CAT})", f"{DOG}.first() < {CAT}.first()", True),
        (f"{DOG}.starts_before({CAT})", f"{CAT}.starts_before({DOG})", False),
        ('video.at(12).count("cat")', 'video.at(13).count("cat")', False),
        ('video.before(9).most(lambda f: f.count("cat"))', 'video.after(9).most(lambda f: f.count("cat"))', False),
        (f"len({CARS})", 'video.most(lambda f: f.count("car"))', False),
        (f"len({CARS})", f"len({CARS}.moving())", False),
        (f'len({CARS}.going("left"))', f'len({CARS}.moving().going("left"))', True),
        (f'len({CARS}.where("red"))', 'len(video.tracks("red car"))', True),
        (f'{CARS}.pick("first").best_view().color()', f'{CARS}.pick("last").best_view().color()', False),
    ],
)
def test_programs_about_a_video_are_compared_by_what_they_answer(first, second, alike):
    assert synthetic.behave_alike(as_program(first, 1), as_program(second, 1), 1) is alike


@pytest.mark.parametrize(
    ("of_a_photo", "of_a_video"),
    [
        ('not exists("dog")', f"not {DOG}.ever()"),
        ('count("dog") == 0', f"not {DOG}.ever()"),
        ('exists("cat") and not exists("dog")', f"{CAT}.ever() and not {DOG}.ever()"),
        ('count("dog") == 2', 'video.most(lambda f: f.count("dog")) == 2'),
        ('count("dog") < 3', 'video.when(lambda f: f.count("dog") < 3).always()'),
        ('count("dog") >= 3', 'video.most(lambda f: f.count("dog")) >= 3'),
        ('"cat" if exists("cat") else "dog"', f'"cat" if {CAT}.ever() else "dog"'),
        (
            'all(o.matches("seated") for o in find("man"))',
            'not video.when(lambda f: len(f.find("man").where_not("seated")) > 0).ever()',
        ),
        ('the("dog").color()', 'video.overall(lambda f: f.the("dog").color())'),
    ],
)
def test_a_photo_s_program_is_lifted_clause_by_clause(of_a_photo, of_a_video):
    assert synthetic.behave_alike(lifted(as_program(of_a_photo, 1)), as_program(of_a_video, 1), 1)
