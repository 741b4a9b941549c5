"""From an expression to a box."""

from seewhy.context import RunContext
from seewhy.core.boxes import Region
from seewhy.core.errors import ModelError, NotFoundError, ProgramError
from seewhy.core.question import Question
from seewhy.core.result import Result
from seewhy.decision import scoring
from seewhy.execution.outcome import Outcome
from seewhy.language import referring
from seewhy.pragmatics import rsa
from seewhy.scene.objects import BELIEVED
from seewhy.tasks import answering, outlining, phrases

_RIVAL_SHARE = 0.2


def locate(context: RunContext, result: Result) -> None:
    with answering.question_of(context, result, "locate") as expression:
        _locate(context, expression, result)


def _locate(context: RunContext, expression: Question, result: Result) -> None:
    if context.request.mode == "vlm":
        raise ModelError("the VLM gives no boxes")
    plan = answering.plan_for(context, expression, "locate", result)
    try:
        outcome = answering.run_or_fail(context, plan, result, is_referring=True)
    except NotFoundError as error:
        raise NotFoundError(f"nothing matches: {error.reason}") from None
    regions = outcome.execution.regions
    if context.request.program is None and not regions:
        raise ProgramError(f"the program gave {outcome.execution.answer[:40]!r} instead of an object; name one to find")
    answering.take_program_answer(scoring.program_candidate(outcome, plan), outcome, result)
    outlining.add_masks(context, _rank_matches(outcome, result) if len(regions) == 1 else regions, result)


def _rank_matches(outcome: Outcome, result: Result) -> list[Region]:
    """Puts the other objects that the words may mean after the best one, or before it if they suit a speaker better."""
    best = outcome.execution.regions[0]
    rivals = {
        regions[0]: share
        for answer, share in outcome.shares.items()
        if len(regions := outcome.regions[answer]) == 1 and regions[0].box != best.box and regions[0].score >= BELIEVED
    }
    matches, shares = [best, *rivals], [outcome.agreement, *rivals.values()]
    if max(rivals.values(), default=0) >= _RIVAL_SHARE:
        # Of several matches, the speaker more likely meant one that had no handier description.
        others = phrases.position_fits("one", matches)
        del others[referring.definite("one")]
        fit = [[share / max(shares) for share in shares], *others.values()]
        costs = [0, *(1 + cost for cost in referring.word_costs(list(others)))]
        shares = rsa.listener(fit, 2, prior=shares, costs=costs)[0]
        matches, shares = map(
            list, zip(*sorted(zip(matches, shares, strict=True), key=lambda pair: -pair[1]), strict=True)
        )
        result.confidence = min(result.confidence, shares[0])
        result.details["ambiguous"] = True
    result.boxes = [list(match.box) for match in matches]
    result.answer, result.value = str(result.boxes[0]), result.boxes[0]
    result.confidence = min(result.confidence, matches[0].score)
    result.details["alternatives"] = [
        {"answer": str(box), "share": round(share, 2)} for box, share in zip(result.boxes[1:], shares[1:], strict=True)
    ]
    return matches
