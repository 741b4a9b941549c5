import pytest

from seewhy.execution.sampling import SAMPLE_COUNT, Sample


@pytest.mark.parametrize("chance", [0, 0.25, 0.5, 0.9, 1])
def test_an_event_holds_in_its_share_of_the_samples(chance):
    share = sum(Sample(index).holds(chance, "event") for index in range(1, SAMPLE_COUNT)) / (SAMPLE_COUNT - 1)
    assert share == pytest.approx(chance, abs=0.03)


def test_the_first_sample_is_the_likeliest():
    sample = Sample(0)
    assert (sample.holds(0.6, "a"), sample.holds(0.4, "b"), sample.choose([1, 3, 2], "c")) == (True, False, 1)


def test_every_candidate_is_considered():
    assert {Sample(index).choose([1, 3, 2], "the bench") for index in range(SAMPLE_COUNT)} == {0, 1, 2}
