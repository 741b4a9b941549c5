"""The calls that put a program's own question to the VLM or the language model."""

from functools import partial

from seewhy.core.boxes import Region
from seewhy.evidence.witness import Witness
from seewhy.perception import asking
from seewhy.prompts import load_prompts

_NEVER_IN_REPLAYS = 1000


def query(witness: Witness, regions: list[Region], question: str) -> str:
    witness.kinds.add("vlm")
    shown = [(witness.picture(region), region.box) for region in regions]
    key = ("query", question, *((region.image, region.box) for region in regions))
    answer = witness.inquiry.look(
        key,
        lambda: asking.ask_vlm(witness.senses, shown, question),
        replaying=witness.world.index > 0,
        cost=_NEVER_IN_REPLAYS,
    )
    witness.step["whole_scene"] = [box for _, box in shown] == [picture.box for picture in witness.inquiry.pictures]
    witness.show(answer.text, regions, [answer.probability or 1.0] * len(regions))
    return answer.text


def llm(witness: Witness, question: str, long_answer: bool) -> str:
    witness.kinds.add("llm")
    prompt = question if long_answer else load_prompts("planner")["short_answer"].format(question=question)
    ask = partial(witness.senses.llm_reply, prompt, 128 if long_answer else 16)
    reply = witness.inquiry.look(("llm", prompt), ask, replaying=witness.world.index > 0, cost=_NEVER_IN_REPLAYS)
    witness.step["result"] = reply if long_answer else reply.partition("\n")[0].rstrip(".")
    return witness.step["result"]
