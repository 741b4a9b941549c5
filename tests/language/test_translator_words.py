"""The parts of the translator that need no model: reading words, and checking a translation against them."""

import pytest

from seewhy.backends.translator.fidelity import faults
from seewhy.backends.translator.tables import load_tables
from seewhy.language.replies import LANGUAGES, yes_or_no


def read(text):
    lexicon = load_tables().lexicon
    return lexicon.read(text, lexicon.likeliest_language(text))


def meanings(text):
    return {entry.forms[0] for word in read(text) for entry in word.entries if entry.forms}


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("cuantos pajaros hay al lado del camion", {"how many", "bird", "next to", "truck"}),
        ("Wie viele Holzstühle stehen im Garten?", {"how many", "wood", "chair", "garden"}),
        ("Y a-t-il des œufs à côté des pommes de terre ?", {"there", "egg", "potato"}),
        ("Wie hoch ist die Mehrwertsteuer auf den Rechnungen?", {"vat", "invoice"}),
        ("¿Cuántas frutillas y paltas hay?", {"strawberry", "avocado"}),
        ("Сколько огнетушителей в конце видео?", {"fire extinguisher", "end", "video"}),
        ("Há pelo menos dois cães?", {"at least", "two", "dog"}),
        ("Сколько жёлтых зубных щёток?", {"how many", "yellow", "toothbrush"}),
        ("這張圖片裡有幾隻長頸鹿？", {"picture", "how many", "giraffe"}),
    ],
)
def test_words_are_found_however_they_are_inflected_or_spelt(text, wanted):
    assert wanted <= meanings(text)


def test_digits_and_quotations_are_kept_as_they_are():
    words = read("Steht „Der Hund“ auf 12 Schildern?")
    assert [word.text for word in words if word.literal] == ['"Der Hund"', "12"]


def test_an_unlisted_chinese_noun_is_not_read_as_a_part_of_itself():
    assert "cow" not in meanings("有几只羚牛？")


@pytest.mark.parametrize("text", ["Wie viele Fingerhandschuhe?", "有几个猫头盔？"])
def test_a_compound_that_is_read_by_its_parts_is_doubted(text):
    words = read(text)
    assert faults(words, [load_tables().offers(word.entries) for word in words], [])["cut_off"] == 1


def test_the_word_list_settles_a_language_that_was_mistaken():
    assert load_tables().lexicon.likeliest_language("Que tipos de veículos aparecem?", supposed="es") == "pt"


@pytest.mark.parametrize(
    ("english", "fault"),
    [
        ("there are no black dogs", None),
        ("there are black dogs", "negation"),
        ("no dogs are not black", "negation"),
        ("there are no dogs", "dropped"),
        ("there are no black black dogs", "repeated"),
    ],
)
def test_a_translation_that_changes_the_words_is_faulted(english, fault):
    words = read("Es gibt keine schwarzen Hunde")
    found = faults(words, [load_tables().offers(word.entries) for word in words], english.split())
    assert [name for name, count in found.items() if count] == ([fault] if fault else [])


def test_every_language_that_is_read_has_its_own_yes():
    assert all(yes_or_no(True, language) != "yes" for language in LANGUAGES)
