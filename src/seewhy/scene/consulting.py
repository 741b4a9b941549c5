"""Answers with two small models, which err on different questions: the answerer first, and the VLM if it is unsure."""

from collections.abc import Mapping

from seewhy.core.boxes import Box
from seewhy.core.errors import ModelError
from seewhy.core.odds import logit, sigmoid
from seewhy.core.question import Question
from seewhy.language import answers
from seewhy.language.parsing import as_question
from seewhy.media.images import Picture
from seewhy.models.roles import ANSWERER, VLM
from seewhy.scene import asking, reading
from seewhy.scene.asking import Shown, VlmAnswer
from seewhy.scene.graphics import is_graphic
from seewhy.scene.perception import Perception

_SURE_OF_YES_OR_NO, _SURE_OF_WORDS = 0.8, 0.4
"""From these probabilities on, asking the VLM too gained nothing."""
_LEAST_CHANCE = 0.003
"""Added to each model's probability, so that neither can veto a word that only the other knows."""
_STATEMENT_WEIGHT = 0.5
"""The VLM's log-odds spread twice as widely for a statement as for a question, and are no more often right."""


def consult(perception: Perception, shown: Shown, question: Question) -> VlmAnswer:
    """Answers with both models where the answerer can help, and otherwise with the VLM alone."""
    if _suits_the_answerer(perception, shown, question):
        try:
            return (_yes_or_no if question.is_binary else _words)(perception, *shown[0], question)
        except ModelError:
            if VLM.name in perception.failed:
                raise
    return asking.ask_vlm(perception, shown, question)


def _suits_the_answerer(perception: Perception, shown: Shown, question: Question) -> bool:
    """Tells whether it is a short question about one photo, and the VLM is a small one that nobody asked for."""
    vlm = perception.model(VLM)
    if vlm.is_named or not vlm.capabilities.scores_answers or len(shown) > 1:
        return False
    is_a_photo = not (is_graphic(perception, shown[0][0]) or reading.is_a_document(perception, shown[0][0]))
    return question.form != "long" and not question.is_about_text and is_a_photo


def _yes_or_no(perception: Perception, picture: Picture, box: Box, question: Question) -> VlmAnswer:
    chances = {ANSWERER.name: asking.chance_of_yes(perception, picture, box, as_question(question))}
    log_odds = logit(chances[ANSWERER.name])
    if abs(log_odds) < logit(_SURE_OF_YES_OR_NO) or question.may_be_written:
        chances[VLM.name] = asking.vlm_chance_of_yes(perception, [(picture, box)], question)
        log_odds += logit(chances[VLM.name]) * (_STATEMENT_WEIGHT if question.form == "statement" else 1)
    opinions = {role: {"yes": chance, "no": 1 - chance} for role, chance in chances.items()}
    return _likeliest(question, {"yes": sigmoid(log_odds), "no": sigmoid(-log_odds)}, opinions)


def _words(perception: Perception, picture: Picture, box: Box, question: Question) -> VlmAnswer:
    shown, guessed = [(picture, box)], dict[str, float]()
    if not (candidates := list(question.offered or question.choices)):
        for text, chance in asking.guesses(perception, picture, box, question.stem):
            guessed.setdefault(answers.tidied(text, question.form), chance)
        guessed.pop("", None)
        if max(guessed.values(), default=0) >= _SURE_OF_WORDS and not question.may_be_written:
            return _likeliest(question, guessed, {ANSWERER.name: guessed})
        candidates = list(dict.fromkeys([*guessed, asking.ask_vlm(perception, shown, question).text]))
    if others := [text for text in candidates if text not in guessed]:
        guessed |= zip(others, asking.chances_of(perception, picture, box, question.stem, others), strict=True)
    theirs = asking.vlm_chances(perception, shown, question, candidates)
    pooled = {text: ((guessed[text] + _LEAST_CHANCE) * (theirs[text] + _LEAST_CHANCE)) ** 0.5 for text in candidates}
    total = sum(pooled.values()) if question.offered or question.choices else max(sum(pooled.values()), 1)
    shares = {text: weight / total for text, weight in pooled.items()}
    return _likeliest(question, shares, {ANSWERER.name: guessed, VLM.name: theirs})


def _likeliest(question: Question, shares: dict[str, float], opinions: Mapping[str, Mapping[str, float]]) -> VlmAnswer:
    best = max(shares, key=shares.__getitem__)
    return VlmAnswer(question, best, shares[best], {role: chances[best] for role, chances in opinions.items()})
