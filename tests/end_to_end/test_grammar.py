import itertools

from huggingface_hub import hf_hub_download
from llguidance import LLMatcher, LLTokenizer

from seewhy.backends.planner import BASE as PLANNER_BASE
from seewhy.language.wording import normalise
from seewhy.planning.bundled.grammar import grammar_for
from seewhy.planning.bundled.notation import to_model_text
from training.planner.generator import generate
from training.planner.vocabulary import COMMON_NOUNS, inflected


def test_the_grammar_allows_every_plan_that_the_planner_is_taught():
    vocabulary = LLTokenizer(hf_hub_download(PLANNER_BASE, "tokenizer.json"), eos_token=2, slices=[])

    def is_allowed(example):
        grammar = grammar_for(normalise(example.question), example.task, example.image_count)
        matcher = LLMatcher(vocabulary, grammar, log_level=0)
        return matcher.consume_tokens(vocabulary.tokenize_str(to_model_text(example.plan))) and matcher.is_accepting()

    examples = itertools.islice(generate([inflected(noun) for noun in COMMON_NOUNS], seed=0), 1500)
    assert [example for example in examples if not is_allowed(example)] == []
