"""The models that can fill each role, best first."""

from dataclasses import dataclass

PLANNER_BASE = "HuggingFaceTB/SmolLM2-135M-Instruct"
TEXT_READER = "RapidOCR"


@dataclass(frozen=True)
class Listing:
    purpose: str
    candidates: tuple[str, ...]
    without: str = ""
    """What stands in when no candidate can be had; empty if the role is needed."""


ROLES = {
    "planner": Listing("writes programs", (PLANNER_BASE,)),
    "detector": Listing("finds common objects", ("Ultralytics/YOLO26/yolo26s.pt", "facebook/detr-resnet-50")),
    "finder": Listing(
        "finds any other noun", ("google/owlv2-base-patch16-ensemble",), "region proposals scored by the matcher"
    ),
    "matcher": Listing("compares crops with words", ("google/siglip-base-patch16-224",)),
    "depth": Listing("tells near from far", ("depth-anything/Depth-Anything-V2-Small-hf", "facebook/dinov2-small")),
    "vlm": Listing(
        "answers when code cannot", ("HuggingFaceTB/SmolVLM-500M-Instruct", "HuggingFaceTB/SmolVLM-256M-Instruct")
    ),
    "text": Listing("reads text", (TEXT_READER,)),
    "llm": Listing("answers llm_query", (PLANNER_BASE,)),
}
