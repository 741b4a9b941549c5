import subprocess
import sys

import pytest

from seewhy.language.identification import language_name, language_of
from seewhy.language.replies import yes_or_no

ENGLISH = [
    "How many dogs are there?",
    "2nd guy left",
    "hw many pierogi",
    "wat colr iz teh kat?",
    "hw mny dgos",
    "any jalapeños?",
    "pico de gallo",
    "pain au chocolat?",
    "quinoa salad, tzatziki, falafel",
    "spanners plus pliers plus hammers",
    "Los Angeles?",
    "is Notre Dame visible",
    "was Napoleon shorter?",
    "Is there hay?",
    "hay bales?",
    'Does it say "Ausgang"?',
    'sign: "Wie viele Hunde gibt es hier?"',
    "Does the sign say 出口?",
    "Is «Выход» written on the door?",
    "5 µm?",
    "Is a stethoscope visible?",
    "a lone heron",
    "123",
    "",
]


@pytest.mark.parametrize("text", ENGLISH)
def test_english_is_never_taken_for_another_language(text):
    assert language_of(text) == "en"


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("Hay un gato?", "es"),
        ("cuantos perros", "es"),
        ("CUANTOS PERROS HAY", "es"),
        ('¿Dice "how many are there" el cartel?', "es"),
        ("precio del café", "es"),
        ("Wie viele Hunde?", "de"),
        ("Tür offen?", "de"),
        ("nombre de chaises", "fr"),
        ("cor do carro", "pt"),
        ("Que fruta está no prato?", "pt"),
        ("Что за еда на тарелке?", "ru"),
        ("Was hält der Mann?", "de"),
        ("Y a-t-il un chat ?", "fr"),
        ("la voiture rouge", "fr"),
        ("Tem gato?", "pt"),
        ("A pessoa do meio usa óculos?", "pt"),
        ("Кошка на столе?", "ru"),
        ("Есть iPhone?", "ru"),
        ("几只狗", "zh"),
        ("狗", "zh"),
        ("這是iPhone嗎", "zh"),
    ],
)
def test_short_questions_are_recognised(text, code):
    assert language_of(text) == code


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Quanti cani ci sono?", "Italian"),
        ("Il cane è nero?", "Italian"),
        ("Hoeveel honden zijn er?", "Dutch"),
        ("Ile jest psów?", "Polish"),
        ("Скільки тут собак?", "Ukrainian"),
        ("Колко кучета има на снимката?", "Bulgarian"),
        ("犬は何匹いますか", "Japanese"),
        ("개가 몇 마리 있나요?", "Korean"),
    ],
)
def test_a_language_that_is_not_read_is_not_taken_for_its_neighbor(text, name):
    assert language_name(language_of(text)) == name


def test_english_loads_no_library():
    code = (
        "import sys; from seewhy.language.identification import language_of;"
        "[language_of(text) for text in ('How many pierogi are there?', '2nd guy left', 'zebra')];"
        "print(sorted({'py3langid', 'numpy'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.strip() == "[]"


def test_yes_and_no_are_in_the_askers_language_or_else_english():
    assert [yes_or_no(True, "de"), yes_or_no(False, "ru"), yes_or_no(True, "it")] == ["ja", "нет", "yes"]
