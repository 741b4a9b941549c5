"""Registers the back ends that ship with seewhy."""

from seewhy.backends import (
    blip,
    depth_anything,
    detr,
    dinov2,
    dinov2_pose,
    encoders,
    endpoint,
    flan_t5,
    owl,
    planner,
    rapidocr,
    sam,
    siglip,
    smollm,
    smolvlm,
    transformers_chat,
    translator,
    yolo,
)
from seewhy.plugins import Register, hookimpl


@hookimpl
def register_backends(register: Register) -> None:
    seeing = (yolo, detr, owl, siglip, depth_anything, dinov2, sam, dinov2_pose, smolvlm, blip, rapidocr)
    for module in (planner, *seeing, smollm, translator):
        register(module.BACKEND)
    register(smollm.LARGE_BACKEND)
    register(encoders.EXTRACTOR_BACKEND, encoders.EMBEDDER_BACKEND, flan_t5.BACKEND)
    register(detr.SUCCESSORS)
    register(yolo.SEGMENTER_BACKEND, yolo.POSE_BACKEND)
    for chat in (endpoint, transformers_chat):
        register(chat.VLM_BACKEND, chat.LLM_BACKEND)
