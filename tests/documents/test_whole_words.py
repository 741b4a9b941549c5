import pytest

from seewhy.documents.phrases import chance_written

PAGE = ["UNPAID since May", "SUBTOTAL 1,030.40", "TAXINVOICE", "From Luigi's", "Call 503-555-0142", "Café 9,90"]


@pytest.mark.parametrize(
    "text", ["unpaid", "1030.40", "sub total", "invoice", "luigi", "5035550142", "cafe", "9.90", "may subtotal"]
)
def test_the_readers_slips_and_other_spellings_are_forgiven(text):
    assert chance_written(PAGE, [0.97] * len(PAGE), text) > 0.5


@pytest.mark.parametrize("text", ["paid", "total", "10304.0", "30.40", "1030", "990", "since june", "call unpaid"])
def test_a_different_word_or_number_is_not(text):
    assert chance_written(PAGE, [0.97] * len(PAGE), text) < 0.5


def test_a_doubtful_line_may_be_a_misspelling_but_not_another_word():
    assert chance_written(["GUARDIAM"], [0.7], "guardian") > 0.5 > chance_written(["HOUSE"], [0.7], "horse")
