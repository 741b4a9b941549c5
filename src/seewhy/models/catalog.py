"""The models that can fill each role, best first."""

from dataclasses import dataclass

PLANNER_BASE = "HuggingFaceTB/SmolLM2-135M-Instruct"
TEXT_READER = "RapidOCR"


@dataclass(frozen=True)
class Role:
    purpose: str
    candidates: tuple[str, ...]
    without: str = ""
    """What stands in when no candidate can be had; empty if the role is needed."""


ROLES = {
    "planner": Role("writes programs", (PLANNER_BASE,)),
    "detector": Role("finds common objects", ("Ultralytics/YOLO26/yolo26s.pt", "facebook/detr-resnet-50")),
    "finder": Role(
        "finds any other noun", ("google/owlv2-base-patch16-ensemble",), "region proposals scored by the matcher"
    ),
    "matcher": Role("compares crops with words", ("google/siglip-base-patch16-224",)),
    "depth": Role("tells near from far", ("depth-anything/Depth-Anything-V2-Small-hf", "facebook/dinov2-small")),
    "vlm": Role("answers when code cannot", ("HuggingFaceTB/SmolVLM-256M-Instruct",)),
    "text": Role("reads text", (TEXT_READER,)),
    "llm": Role("answers llm_query", (PLANNER_BASE,)),
}
