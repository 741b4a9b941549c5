"""Registers the back ends that ship with seewhy."""

from seewhy.backends import (
    depth_anything,
    detr,
    dinov2,
    endpoint,
    owl,
    planner,
    rapidocr,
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
    for module in (planner, yolo, detr, owl, siglip, depth_anything, dinov2, smolvlm, rapidocr, smollm, translator):
        register(module.BACKEND)
    for chat in (endpoint, transformers_chat):
        register(chat.VLM_BACKEND, chat.LLM_BACKEND)
