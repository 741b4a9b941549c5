"""The torch network behind `dinov2_pose`: DINOv2, with heads for joints, facing and posture."""

from typing import Any

import torch
from torch import Tensor, nn

from seewhy.core.poses import ANGLES, KEYPOINT_NAMES, POSTURES

GRID_HW = (16, 12)
"""The patches of a crop."""
_LAYERS = (6, 8, 10, 12)
_WIDTH, _FINE_WIDTH, _SUMMARY_WIDTH = 128, 48, 256
_SUMMARY_PARTS = [len(KEYPOINT_NAMES), len(ANGLES), len(ANGLES), len(POSTURES)]
_MEAN, _DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


class _Block(nn.Module):
    """Lets each patch see the others, which tells whose limb it shows and of which side."""

    def __init__(self) -> None:
        super().__init__()
        self.project = nn.Sequential(nn.LayerNorm(_WIDTH), nn.Linear(_WIDTH, 3 * _WIDTH))
        self.merge = nn.Linear(_WIDTH, _WIDTH)
        self.mlp = nn.Sequential(
            nn.LayerNorm(_WIDTH), nn.Linear(_WIDTH, 2 * _WIDTH), nn.GELU(), nn.Linear(2 * _WIDTH, _WIDTH)
        )

    def forward(self, tokens: Tensor) -> Tensor:
        queries, keys, values = self.project(tokens).unflatten(2, (3, 2, -1)).permute(2, 0, 3, 1, 4)
        attended = (queries @ keys.transpose(2, 3) / keys.shape[-1] ** 0.5).softmax(-1) @ values
        tokens = tokens + self.merge(attended.transpose(1, 2).flatten(2))
        return tokens + self.mlp(tokens)


class Heads(nn.Module):
    def __init__(self, hidden: int) -> None:
        super().__init__()
        self.mix = nn.Linear(len(_LAYERS) * hidden, _WIDTH)
        self.places = nn.Parameter(_waves())
        self.blocks = nn.Sequential(_Block(), _Block(), nn.LayerNorm(_WIDTH))
        self.maps = nn.Sequential(
            nn.Conv2d(_WIDTH, 4 * _FINE_WIDTH, 3, padding=1),
            nn.PixelShuffle(2),
            nn.GELU(),
            nn.Conv2d(_FINE_WIDTH, 4 * len(KEYPOINT_NAMES), 3, padding=1),
            nn.PixelShuffle(2),
        )
        self.summary = nn.Sequential(
            nn.Linear(2 * _WIDTH, _SUMMARY_WIDTH), nn.GELU(), nn.Linear(_SUMMARY_WIDTH, sum(_SUMMARY_PARTS))
        )

    def forward(self, features: Tensor) -> tuple[Tensor, ...]:
        """Gives logits: a map for each joint, whether each is seen, the bearings of body and head, and the posture."""
        tokens = self.blocks(self.mix(features) + self.places)
        summary = self.summary(torch.cat([tokens[:, 0], tokens[:, 1:].mean(1)], -1))
        return self.maps(tokens[:, 1:].transpose(1, 2).unflatten(2, GRID_HW)), *summary.split(_SUMMARY_PARTS, -1)


def _waves() -> Tensor:
    """Gives a first code for each patch's place, after none for the class token."""
    places = torch.cartesian_prod(*map(torch.arange, GRID_HW))[..., None] * torch.logspace(-1.2, 0.2, _WIDTH // 4)
    return torch.cat([torch.zeros(1, _WIDTH), torch.cat([places.sin(), places.cos()], -1).flatten(1)])


class PoseNetwork(nn.Module):
    """Takes crops with values from 0 to 1. Only `heads` is trained."""

    def __init__(self, backbone: Any) -> None:
        super().__init__()
        self.backbone, self.heads = backbone.requires_grad_(False), Heads(backbone.config.hidden_size)
        self.register_buffer("mean", torch.tensor(_MEAN)[:, None, None])
        self.register_buffer("deviation", torch.tensor(_DEVIATION)[:, None, None])

    def features(self, crops: Tensor) -> Tensor:
        states = self.backbone(pixel_values=(crops - self.mean) / self.deviation, output_hidden_states=True)
        return torch.cat([self.backbone.layernorm(states.hidden_states[layer]) for layer in _LAYERS], -1)

    def forward(self, crops: Tensor) -> tuple[Tensor, ...]:
        return self.heads(self.features(crops))
