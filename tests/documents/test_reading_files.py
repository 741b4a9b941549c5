import io
from types import SimpleNamespace

import numpy as np
import pytest
from drawn_pages import Sheet, invoice, pdf_of, receipt
from fakes import program
from PIL import Image

from seewhy import Request
from seewhy.core.errors import InputError
from seewhy.language.parsing import parse
from seewhy.media.images import decode
from seewhy.planning.bundled.readings import contradicts
from seewhy.planning.formatting import as_program, hand_over_program
from seewhy.planning.plan import Plan
from seewhy.scene import page_hints
from seewhy.scene.objects import objects_of
from seewhy.scene.written_nouns import written_fit, written_objects

LEASE = pdf_of(
    ["Lease", "Tenant: Ola Berg"], ["Rules", "No pets."], ["Deposit: $2,450.00", "Disputes go to arbitration."]
)


@pytest.fixture
def on(engine, models, tmp_path):
    """Runs an expression on a drawn sheet, which the reader then reads perfectly, or on a PDF's bytes."""

    def run(page, expression, question="", **listening):
        if isinstance(page, Sheet):
            models.lines, path = page.lines_as_read(), page.saved(tmp_path / "page.png")
        else:
            (path := tmp_path / "file.pdf").write_bytes(page)
        return engine.perform(Request(question, [str(path)], program=program(f"return {expression}")), **listening)

    return run


@pytest.mark.parametrize(
    ("expression", "answer"),
    [
        ("scene.read_number('total') - scene.read_number('hammers', 'amount')", "1200"),
        ("round(sum(scene.read_numbers('amount')), 2) == scene.read_number('total')", "yes"),
        ("scene.ranked_labels('unit price')", "Claw hammers, Tape measures"),
        ("scene.read_values('date')", "3 March 2025, 2 April 2025"),
        ("scene.days_between('issue date', 'due date')", "30"),
        ("scene.days_between('due date', '1 may 2025') > 0", "yes"),
        ("scene.label_of('114')", "Claw hammers"),
        ("scene.find_text('tape measures')[0].left", "30"),
        ("scene.text_lines()[0].name", "Fenwick Tools Ltd"),
        ("scene.read_text().splitlines()[0]", "Fenwick Tools Ltd INVOICE"),
        (r"re.sub(r'(\w+)-(\d+)', r'\2', re.search(r'FT-\d+', scene.read_text()).group(0))", "7781"),
        ("scene.read_number('total') * 10.001", "13141.31"),
    ],
)
def test_programs_compose_what_is_read(on, expression, answer):
    result = on(invoice(), expression)
    assert (result.error, result.answer) == (None, answer)


def test_a_pattern_that_never_ends_is_stopped(run, monkeypatch):
    monkeypatch.setattr("seewhy.execution.sandbox.limits.SECONDS", 0.3)
    assert run(program("return bool(re.match('(a+)+$', 'a' * 60 + '!'))")).error_kind == "limit"


def test_a_value_that_is_not_written_is_left_to_the_vlm(engine, models, photo):
    models.plans["What is the total?"] = 'read_value("total")'
    result = engine.ask(photo, "What is the total?")
    assert (result.source, result.fallback_reason) == ("vlm", "nothing could be read for 'total'")


def test_a_doubtful_draft_that_only_reads_is_tried_on_a_document_and_not_on_a_photo(engine, models, photo, tmp_path):
    drafts = [(as_program(f'read_value("{label}")', 1), 0.2) for label in ("tip", "date")]
    models.plan = lambda *asked: Plan(hand_over_program(*asked), 0.2, "unsure", readings=drafts)
    models.lines = (sheet := receipt()).lines_as_read()
    results = [engine.ask(image, "When was this?") for image in (sheet.saved(tmp_path / "page.png"), photo)]
    assert [(result.answer, result.source) for result in results] == [("21/02/2025", "program"), ("maybe", "vlm")]
    assert results[0].confidence < 0.6


@pytest.mark.parametrize(
    ("question", "draft", "is_contrary"),
    [
        ("Which sells least?", "ranked_labels()[0]", True),
        ("Which sells most?", "ranked_labels()[0]", False),
        ("Sum of the highest and the lowest?", "max(read_numbers()) - min(read_numbers())", True),
        ("Is the largest at least 5?", "max(read_numbers()) >= 5", False),
    ],
)
def test_a_draft_that_computes_something_else_is_dropped(question, draft, is_contrary):
    assert contradicts(as_program(draft, 1), question) is is_contrary


def test_a_pdfs_own_text_is_used_and_the_evidence_names_the_page(on, models):
    heard = []
    result = on(LEASE, "scene.read_value('deposit')", listener=heard.append)
    assert (result.answer, result.details["page"], result.steps[0]["result"]) == ("$2,450.00", 3, "$2,450.00 (page 3)")
    assert [(one.done, one.total) for one in heard if one.total] == [(0, 3), (1, 3), (2, 3)]
    assert "text" not in models.calls


def test_one_page_can_be_singled_out_by_a_program_or_by_the_question(on):
    assert on(LEASE, "[page.says('pets') for page in scene.pages()]").value == [False, True, False]
    assert on(LEASE, "scene.find_text('arbitration')[0].page").value == 3
    assert on(LEASE, "scene.read_text()", "What does page 2 say?").answer == "Rules\nNo pets."
    assert on(LEASE, "scene.read_text()", "What does page 9 say?").error["message"].endswith("the file has 3")


def test_looking_for_objects_on_the_first_page_alone_is_owned_up_to(on):
    heard = []
    assert on(LEASE, "scene.exists('cat')", listener=heard.append).confidence <= 0.5
    assert any(one.note and "only on the first" in one.message for one in heard)


@pytest.mark.parametrize(
    ("data", "cause"), [(LEASE[:200], "cut off or damaged"), (pdf_of(*[["x"]] * 1001), "1,000 pages")]
)
def test_a_bad_pdf_is_refused_with_the_cause(data, cause):
    with pytest.raises(InputError, match=cause):
        decode(data, "bad.pdf")


def black_marks(image, closer=False):
    """Reads a black mark as "mark", but only if it is large enough."""
    rows, columns = np.nonzero(np.asarray(image.convert("L")) < 50)
    if not len(rows) or np.ptp(rows) < 15:
        return []
    box = np.divide((columns.min(), rows.min(), columns.max(), rows.max()), image.size * 2)
    return [{"text": "mark", "score": 0.99, "box": tuple(box.tolist())}]


@pytest.mark.parametrize(("size", "top"), [((600, 9000), 7000), ((600, 9000), 1275), ((4000, 5000), 4100)])
def test_print_too_small_for_one_look_is_read_in_strips_once(engine, models, size, top):
    models.read, image = black_marks, Image.new("L", size, "white")
    image.paste("black", (100, top, 300, top + 24))
    models.plans["Where?"] = "[len(find_text('mark')), find_text('mark')[0].upper]"
    assert engine.ask(image, "Where?", mode="program").value == [1, size[1] - top]


def test_every_page_of_a_tiff_is_read(engine, models):
    models.read, file = black_marks, io.BytesIO()
    first, second = Image.new("L", (400, 200), "white"), Image.new("L", (200, 400), "white")
    second.paste("black", (20, 300, 120, 340))
    first.save(file, "TIFF", save_all=True, append_images=[second])
    models.plans["Marked?"] = "says('mark')"
    result = engine.ask(file.getvalue(), "Marked?", mode="program")
    assert (result.answer, result.details["page"]) == ("yes", 2)


@pytest.mark.parametrize(("ink", "is_dark_behind"), [("white", True), ("black", False)])
def test_writing_on_transparency_stays_visible(ink, is_dark_behind):
    sheet, file = Sheet(200, 80), io.BytesIO()
    sheet.write(10, 10, "SALE", 48)
    logo = Image.new("RGBA", (200, 80), ink)
    logo.putalpha(sheet.image.convert("L").point(lambda level: 255 - level))
    logo.save(file, "PNG")
    assert (decode(file.getvalue(), "logo").pixels.getpixel((0, 0))[0] < 100) is is_dark_behind


@pytest.mark.parametrize(("text", "plan"), [("", "read_text()"), ("TAKCN", "says('такси')")])
def test_a_script_that_the_reader_lacks_is_an_error_and_no_guess(engine, models, photo, text, plan):
    models.lines, models.plans["Read it"] = [{"text": text, "score": 0.95, "box": [0.1, 0.1, 0.9, 0.4]}], plan
    result = engine.perform(Request("Read it", [photo]))
    assert (result.error_kind, models.prompts) == ("unreadable", [])


def test_text_is_read_from_its_bearer(engine, models, photo):
    places = {"COCOA": [0.41, 0.15, 0.49, 0.2], "BAKERY": [0.7, 0.8, 0.85, 0.86]}
    models.lines = [{"text": text, "score": 0.99, "box": box} for text, box in places.items()]
    models.plans = {f"Read the {noun}": f'the("{noun}").read_text()' for noun in ("cup", "car")}
    assert engine.ask(photo, "Read the cup").answer == "COCOA"
    assert "several places" in engine.ask(photo, "Read the car").fallback_reason


def context_of(engine, models, sheet, path):
    models.lines = sheet.lines_as_read()
    return engine.context(Request(images=[sheet.saved(path / "page.png")]))


def test_on_a_document_a_noun_is_a_word_and_a_photo_is_not_read_for_it(engine, models, photo, tmp_path):
    context = engine.context(Request(images=[photo]))
    assert written_objects(context.perception, context.picture, "banana") is None
    assert "text" not in models.calls
    context = context_of(engine, models, invoice(), tmp_path)
    [hammers] = written_objects(context.perception, context.picture, "hammer")
    assert hammers.quantity == 12
    assert [written_objects(context.perception, context.picture, noun) for noun in ("dog", "invoice")] == [None, None]


def test_a_column_and_a_labelled_count_are_counted_and_a_row_describes_its_cell(engine, models, tmp_path):
    sheet = invoice().table(420, (30, 200, 400), "Parcel|Town|Status", "P-1|Ely|Lost", "P-2|Rye|Shipped")
    context = context_of(engine, models, sheet.write(30, 540, "Pallets: 1,200").write(300, 540, "Errors: 0"), tmp_path)
    parcels, pallets, errors = (
        written_objects(context.perception, context.picture, noun) for noun in ("parcel", "pallet", "error")
    )
    assert ([one.quantity for one in parcels + pallets], errors) == ([1, 1, 1200], [])
    context.perception.beliefs[context.picture.digest, "parcel"] = SimpleNamespace(method="text")
    assert [written_fit(context.perception, context.picture, one, "shipped") > 0.5 for one in parcels] == [False, True]


def test_a_small_vlm_gets_the_pages_text_and_may_not_invent_a_figure(engine, models, tmp_path):
    sheet, models.vlm_answer = receipt(), ("19.99", 0.9)
    sheet.write(30, 480, "small print", 9)
    models.lines = sheet.lines_as_read()
    result = engine.perform(Request("What did it come to?", [sheet.saved(tmp_path / "page.png")]))
    assert "TOTAL 19.69\nCash 50.00" in models.prompts[0]
    assert "'19.99', is not written on the page" in result.error["message"]


def test_a_button_is_the_shape_that_its_words_are_on(engine, models, tmp_path):
    sheet = invoice().write(30, 420, "Pay now to avoid a late fee.")
    sheet.draw.rectangle((500, 500, 659, 549), "navy")
    context = context_of(engine, models, sheet.write(540, 514, "Pay now", fill="white"), tmp_path)
    assert [one.box for one in written_objects(context.perception, context.picture, "pay now button")] == [
        (500, 500, 660, 550)
    ]


@pytest.mark.parametrize(
    ("question", "answer", "checked"),
    [
        ("Who sold this?", "corner pantry", ("CORNER PANTRY", False, False)),
        ("What was paid?", "19.99", ("19.99", True, False)),
        ("How many things were bought?", "4", ("4", True, True)),
        ("What kind of paper is this?", "receipt", ("receipt", False, False)),
    ],
)
def test_the_vlms_answer_is_checked_against_the_page(engine, models, tmp_path, question, answer, checked):
    context = context_of(engine, models, receipt(), tmp_path)
    assert page_hints.checked(context.perception, context.pictures, parse(question), answer) == checked


def test_what_was_typed_into_a_form_is_read_beside_its_label(on):
    form = pdf_of(["Surname:", "City:"], typed=["Varga", "Kosice"])
    assert on(form, "[scene.read_value('surname'), scene.read_value('city')]").answer == "Varga, Kosice"


def test_a_pdf_that_needs_a_password_says_so():
    lock = f"/ID [<00><00>] /Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{'11' * 32}> /U <{'22' * 32}> >>"
    with pytest.raises(InputError, match="needs a password"):
        decode(pdf_of(["Secret"], trailer=lock), "locked.pdf")


@pytest.mark.parametrize(("is_illustrated", "count"), [(True, 3), (False, 1)])
def test_a_page_that_names_what_it_pictures_counts_the_pictures(engine, models, tmp_path, is_illustrated, count):
    sheet = invoice().write(30, 540, "Count each coin below")
    places = [(x, 0.7, x + 0.1, 0.85) for x in (0.4, 0.6, 0.8)]
    for left, top, _, _ in places if is_illustrated else ():
        grain = Image.effect_noise((80, 90), 30).point(lambda level: level // 2)
        sheet.image.paste(grain.convert("RGB"), (round(left * 800), round(top * 600)))
    models.others = [("coin", place, 0.8) for place in places]
    context = context_of(engine, models, sheet, tmp_path)
    assert len(objects_of(context.perception, context.picture, "coin").members) == count
