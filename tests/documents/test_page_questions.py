"""The fakes here know no meanings, so spelling, layout and the sort of value must do."""

import zlib

import numpy as np
import pytest
from drawn_pages import Sheet, invoice, pdf_of, receipt
from fakes import program
from hypothesis import given, settings
from hypothesis import strategies as st

from seewhy import Request, fitted
from seewhy.documents import answers, claims, entries
from seewhy.documents.links import Grid
from seewhy.documents.pieces import rows_of_pieces
from seewhy.documents.relevance import Relevance, contents_of
from seewhy.documents.roles import NO_ANSWER
from seewhy.language import asked
from seewhy.language.labels import is_label


def no_meanings(texts):
    """Gives each text a topic by chance."""
    with np.load(fitted.FOLDER / "topics.npz") as weights:
        topics = weights["wordings"].T.astype(float)
    chosen = topics[[zlib.crc32(text.encode()) % len(topics) for text in texts]]
    return chosen / np.linalg.norm(chosen, axis=1, keepdims=True)


def pointing_at(wanted):
    def extract(question, text):
        start = text.find(wanted)
        return np.array([[start, start + len(wanted), 0.99, 0.99]] if start >= 0 else [[0, 1, 1e-4, 1e-4]])

    return extract


def statements_on(sheet):
    return entries.statements_of(entries.grid_of(sheet.lookup().layout, no_meanings))


def as_text(sheet):
    return entries.as_text(statements_on(sheet))[0]


def form():
    sheet = Sheet().write(30, 20, "Permit application", 26)
    sheet.table(80, (30, 420), "Surname: Varga|Zone: H2", "Issued: 3 March 2025|Fee: $96.00")
    sheet.table(160, (30, 200, 330), "Fuel:|Petrol|Hybrid").write(30, 220, "Reminders")
    sheet.draw.rectangle((174, 163, 190, 179), outline="black")
    sheet.draw.rectangle((304, 163, 320, 179), "black")
    sheet.draw.rounded_rectangle((600, 220, 646, 244), 12, "gray")
    sheet.draw.ellipse((602, 222, 622, 242), "white")
    return sheet


@pytest.fixture
def ask(engine, models, tmp_path):
    models.embed, models.extract = no_meanings, pointing_at("?")

    def run(sheet, question, plan=None, pointed_at="?"):
        models.lines, models.extract = sheet.lines_as_read(), pointing_at(pointed_at)
        models.plans |= {question: plan} if plan else {}
        return engine.perform(Request(question, [sheet.saved(tmp_path / "page.png")]))

    return run


def test_fields_ticks_and_switches_become_statements():
    assert as_text(form()) == (
        "Permit application. Surname is Varga. Zone is H2. Issued is 3 March 2025. Fee is $96.00. Fuel is Hybrid. "
        "Reminders is off."
    )


def test_each_cell_of_a_table_is_told_with_its_heading():
    rows = rows_of_pieces(layout := invoice().lookup().layout)
    odds = {piece.text: 4 if is_label(piece.text) else -3 for row in rows for piece in row}
    text, _ = entries.as_text(entries.statements_of(Grid(layout, rows, odds)))
    assert "Bill to is Mara Quist." in text
    assert "Item is Tape measures, Qty is 400, Unit price is 3.00, Amount is 1,200.00." in text


@pytest.mark.parametrize(
    ("question", "labels", "says_no_more"),
    [
        ("what is the total on this receipt", ["total"], True),
        ("which shop is this from", ["issuer"], True),
        ("who signed off on this", ["issuer"], False),
        ("how much is left after the deposit", ["total"], False),
        ("how much was the latte", ["latte", "price"], True),
    ],
)
def test_a_lookup_is_enough_only_if_its_labels_cover_the_question(question, labels, says_no_more):
    assert asked.says_no_more(question, *labels) is says_no_more


def test_a_plain_lookup_needs_no_further_model(ask, models):
    assert ask(receipt(), "What is the total?", 'read_value("total")').answer == "19.69"
    assert not {"embedder", "extractor"} & set(models.calls)


@pytest.mark.parametrize("plan", [None, 'read_value("issuer")', 'read_value("receiver")', "read_text()"])
def test_the_whole_question_is_put_to_the_page_where_the_plan_misses_it(ask, plan):
    result = ask(form(), "Whose surname is on the permit?", plan, "Varga")
    assert (result.answer, result.source) == ("Varga", "program")
    assert 'read_answer("Whose surname is on the permit?")' in result.program
    assert [box["name"] for box in result.steps[0]["boxes"]] == ["Varga", "Surname"]


@pytest.mark.parametrize(
    ("question", "answer"), [("Is it a hybrid?", "yes"), ("Is it petrol?", "no"), ("Are reminders on?", "no")]
)
def test_a_yes_or_no_is_read_from_ticks_and_switches(ask, question, answer):
    result = ask(form(), question)
    assert (result.answer, result.source) == (answer, "program")


@pytest.mark.parametrize("question", ["How many line items are on this receipt?", "How many purchases are listed?"])
def test_a_lists_length_is_counted_and_not_looked_for(ask, question):
    result = ask(receipt(), question, pointed_at="9")
    assert (result.answer, result.source) == ("3", "program")


def expenses():
    rows = ("Rail|Travel|Ines|48.20", "Lunch|Meals|Ines|12.00", "Taxi|Travel|Olu|9.30", "Bus|Travel|Ines|2.50")
    return Sheet().table(60, (30, 200, 380, 560), "What|Category|Who|Amount", *rows, "||Total|72.00")


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("How much did we spend on travel?", "60.00"),
        ("How many of the expenses came from Ines?", "3"),
        ("How many travel expenses does Ines have?", "2"),
    ],
)
def test_rows_that_share_a_value_are_counted_and_added_up(ask, question, answer):
    result = ask(expenses(), question, pointed_at="72.00")
    assert (result.answer, result.source) == (answer, "program")


@pytest.mark.parametrize(
    "question", ["how many are not travel", "how many hours of travel", "who spent most on travel"]
)
def test_other_questions_about_a_category_are_no_plain_tally(question):
    assert asked.tally_asked(question) is None


def test_a_dashboards_tiles_are_asked_though_it_has_a_chart(ask):
    sheet = Sheet().table(20, (30, 330), "Parcels waiting|Delivered").table(45, (30, 330), "214|930", size=40)
    for place, (name, height) in enumerate({"Mon": 80, "Tue": 140, "Wed": 200, "Thu": 110}.items()):
        sheet.draw.rectangle((60 + 120 * place, 500 - height, 140 + 120 * place, 500), "steelblue")
        sheet.write(100 + 120 * place, 474 - height, str(height), anchor="m")
        sheet.write(100 + 120 * place, 508, name, anchor="m")
    assert len(sheet.lookup().points) == 4
    assert "read_answer" in ask(sheet, "What is our backlog of waiting parcels?", pointed_at="214").program


def test_only_units_are_counted_in_hundredths():
    questions = ("How many claims?", "How many hours did he do?", "How many euros is it?")
    assert [asked.asked_in(question).rules_out("29.75") for question in questions] == [True, False, False]


@pytest.mark.parametrize("question", ["What colour is the logo?", "What kind of document is this?", "Is it blurry?"])
def test_how_a_page_looks_is_left_to_the_vlm(ask, question):
    assert ask(form(), question, pointed_at="Varga").source == "vlm"


@pytest.mark.parametrize("broken", [set(), {"comprehender"}])
def test_a_value_that_the_page_lacks_is_not_taken_from_a_neighbour(ask, models, broken):
    models.broken, models.comprehended = broken, {NO_ANSWER: 0.9}
    assert ask(form(), "What is the tip?", 'read_value("tip")').source == "vlm"


@pytest.mark.parametrize(("reading", "answer"), [("h 2", "H2"), ("3 march", "3 March")])
def test_the_comprehenders_answer_is_spelled_as_on_the_page(ask, models, reading, answer):
    models.comprehended = {reading: 0.99}
    assert ask(form(), "Which one applies here?").answer == answer


@pytest.mark.parametrize("reading", ["Kowalski", "Var", "$9"])
def test_an_answer_that_the_comprehender_invents_is_not_given(ask, models, reading):
    models.comprehended = {reading: 0.99}
    assert ask(form(), "Whose surname is on the permit?", pointed_at="Varga").answer == "Varga"


@pytest.mark.parametrize(
    ("question", "value", "is_ruled_out"),
    [
        ("How many nights did I stay?", "$96.00", True),
        ("How many nights did I stay?", "3 March 2025", True),
        ("How many nights did I stay?", "3", False),
        ("How many dollars is the fee?", "$96.00", False),
        ("What day is the delivery?", "14:30", True),
        ("What day is the delivery?", "Friday 14:30", False),
    ],
)
def test_a_value_of_the_wrong_sort_cannot_be_the_answer(question, value, is_ruled_out):
    assert asked.asked_in(question).rules_out(value) is is_ruled_out


def test_a_fee_is_not_given_for_a_count(ask, models):
    models.comprehended = {"$96.00": 0.99}
    assert "96" not in (ask(form(), "How many permits is this for?", pointed_at="$96.00").answer or "")


def test_a_wish_for_a_value_is_a_question_about_it(ask):
    assert ask(form(), "I need the surname on the permit", pointed_at="Varga").answer == "Varga"


def test_a_plural_heading_over_whole_numbers_counts_them(ask):
    sheet = Sheet().write(30, 20, "Bookings", 26)
    sheet.table(80, (30, 240, 420), "Name|Room|Guests", "Varga|12|2", "Quist|14|3", "Berg|15|4")
    assert ask(sheet, "How many guests are there in total?", 'count("guest")').answer == "9"


def test_a_word_on_the_page_does_not_make_a_claim_about_it_true(ask, models):
    models.comprehended = {"yes": 0.01}
    assert ask(receipt(), "Were the bananas refunded?", 'exists("banana")').answer == "no"
    assert ask(receipt(), "Did I buy bananas?", 'exists("banana")').answer == "yes"


def test_a_thing_that_the_page_names_in_other_words_is_there(ask, models):
    models.comprehended = {"yes": 0.99}
    result = ask(form(), "Is there a permit fee?", 'exists("permit fee")')
    assert (result.answer, "confirms" in result.program) == ("yes", True)


def test_a_program_that_the_user_kept_is_not_replaced(ask, engine):
    engine.runs.keep_correction("Which permit surname?", "ask", 1, program('return scene.read_value("zone")'))
    assert ask(form(), "Which permit surname?", pointed_at="Varga").answer == "H2"


@pytest.mark.parametrize("plan", [None, 'value_is("total", "17.90")', 'value_is("date", "march")'])
def test_a_stated_value_is_never_confirmed_for_being_somewhere_on_the_page(ask, plan):
    result = ask(receipt(), "Is the date in March?" if "march" in str(plan) else "Is the total 17.90?", plan)
    assert (result.answer, result.source) == (("no", "program") if plan else ("maybe", "vlm"))


def test_a_sum_of_amounts_keeps_its_cents(ask):
    plan = 'read_number("bananas") + read_number("oat milk")'
    assert ask(receipt(), "What do the bananas and the milk add up to?", plan).answer == "6.70"


def test_without_the_models_labels_are_still_matched_by_their_spelling(ask, models):
    models.broken = {"embedder", "extractor"}
    assert ask(receipt(), "How much was the coffee, roughly?", 'read_value("coffee", "price")').answer == "11.20"


def test_the_page_with_the_questions_words_is_the_one_that_is_read(engine, models, tmp_path):
    models.embed, models.extract = no_meanings, pointing_at("Leeds")
    (path := tmp_path / "file.pdf").write_bytes(pdf_of(*[["Rules", "No pets."]] * 5, ["Terms", "Arbitration: Leeds"]))
    result = engine.ask(path, "Where is the arbitration?")
    assert (result.answer, result.steps[0]["page"]) == ("Leeds", 6)


VOCABULARY = "Total Date: Qty : # . - 0 12.50 % 3/4/25 Oak on no ( ) ☑ ☐ · $ a@b.c … 合計"
WORDS = st.lists(st.sampled_from(VOCABULARY.split()), min_size=1, max_size=4).map(" ".join)


@settings(max_examples=30)
@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 14), WORDS), max_size=20), WORDS)
def test_whatever_answers_any_question_on_any_page_is_written_on_it(scrawls, question):
    sheet = Sheet(500, 330)
    for across, down, text in scrawls:
        sheet.write(45 * across, 21 * down, text)
    if (contents := contents_of(statements_on(sheet), {}, no_meanings)).entries:
        relevance = Relevance(contents, asked.asked_in(question), no_meanings)
        found = [answers.answer(contents, relevance, pointing_at("Oak"))[0], claims.verdict(contents, relevance)]
        words = [word.text for one in filter(None, found) for word in one.value.words]
        assert [word for word in words if word not in sheet.lookup().layout.text and word != "off"] == []
