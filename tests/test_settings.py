import pytest

from seewhy import InputError, Settings


def test_flags_beat_variables_which_beat_the_file(tmp_path, monkeypatch):
    (tmp_path / "config.toml").write_text('llm = "a/file"\nvlm = "a/file"\ndepth = "a/file"\nhistory = false')
    monkeypatch.setenv("SEEWHY_LLM", "a/variable")
    monkeypatch.setenv("SEEWHY_VLM", "a/variable")
    settings = Settings.load(home=tmp_path, llm="a/flag", vlm=None)
    assert (settings.llm, settings.vlm, settings.depth, settings.history) == ("a/flag", "a/variable", "a/file", False)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("colour = 1", "unknown setting"),
        ("cache = 'maybe'", "true or false"),
        ("device = 'tpu'", "device"),
        ("=", "cannot read"),
    ],
)
def test_a_bad_setting_is_named(tmp_path, text, cause):
    (tmp_path / "config.toml").write_text(text)
    with pytest.raises(InputError, match=cause):
        Settings.load(home=tmp_path)
