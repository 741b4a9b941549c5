from huggingface_hub import hf_hub_download
from llguidance import LLMatcher, LLTokenizer

from seewhy.backends.planner import BASE
from seewhy.planning.bundled.grammar import grammar_for
from seewhy.planning.bundled.notation import to_model_text
from training.planner.pairs import written_examples


def test_the_grammar_allows_what_the_planner_is_taught_and_no_wrong_name_or_type():
    vocabulary = LLTokenizer(hf_hub_download(BASE, "tokenizer.json"), eos_token=2, slices=[])
    settings = [("ask", False), ("ask", True), ("locate", False), ("video", False)]
    matchers = {setting: LLMatcher(vocabulary, grammar_for(*setting), log_level=0) for setting in settings}

    def is_allowed(label, task="ask", image_count=1):
        matcher = matchers[task, image_count > 1].deep_copy()
        return matcher.consume_tokens(vocabulary.tokenize_str(to_model_text(label))) and matcher.is_accepting()

    assert [one for one in written_examples() if not is_allowed(one.label, one.task, one.image_count)] == []
    for wrong in ('cuont("dog")', 'count("dog").color()', 'find("dog") > 2', 'the("dog").is_at("up")', '"a" * 9'):
        assert not is_allowed(wrong)
    assert not is_allowed('count("dog")', "locate")
    assert not is_allowed('count("dog")', image_count=2)
