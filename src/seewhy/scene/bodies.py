"""What seewhy believes of a body: one pose, which postures, hands and facings all read."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from seewhy.core.arrays import Array
from seewhy.core.boxes import Region
from seewhy.core.errors import ModelError
from seewhy.core.odds import softmax
from seewhy.core.poses import POSTURES, Pose, eighths, normalised
from seewhy.language.bodies import FACINGS, Claim, claim_in, has_front, is_person
from seewhy.media.images import Picture
from seewhy.models.roles import POSE, PoseEstimator
from seewhy.scene import skeleton
from seewhy.scene.perception import Perception

HANDS = (*skeleton.SIDES, "both")
_SHARE_OF_THE_HEAD = 0.5
"""In the way that a person is said to face."""
_USUAL_HANDS = np.log([0.35, 0.55, 0.1])


def pose_of(perception: Perception, picture: Picture, region: Region) -> Pose:
    """Gives the pose in the picture's pixels. What the model does not tell of a person, the keypoints do."""
    scale = picture.pixels.width / picture.width

    def estimate(model: PoseEstimator) -> dict[str, list[float]]:
        left, top, right, bottom = (scale * edge for edge in region.box)
        parts = vars(model.pose_in(picture.pixels, (left, top, right, bottom)))
        return {name: values.round(4).tolist() for name, values in parts.items() if values is not None}

    parts = perception.once(POSE, (picture.digest, tuple(map(round, region.box))), estimate)
    pose = Pose(**{name: np.array(values) for name, values in parts.items()})
    pose = replace(pose, keypoints=pose.keypoints / (scale, scale, 1))
    if pose.body is None and is_person(region.name) and pose.seen():
        body, head = skeleton.bearings(pose)
        return replace(pose, body=body, head=head, postures=skeleton.postures(pose))
    return pose


def bearing_of(perception: Perception, picture: Picture, region: Region, of_head: float = _SHARE_OF_THE_HEAD) -> Array:
    """Gives the way that something faces, with that share for a person's head against their chest."""
    pose = pose_of(perception, picture, region)
    if pose.body is None:
        raise ModelError(f"{perception.model(POSE).name} cannot tell which way the {region.name} faces")
    if pose.head is None or not is_person(region.name):
        return normalised(pose.body)
    return normalised((pose.head + 1e-4) ** of_head * (pose.body + 1e-4) ** (1 - of_head))


def posture_chances(perception: Perception, picture: Picture, region: Region) -> Array:
    if (postures := pose_of(perception, picture, region).postures) is None:
        raise ModelError(f"{perception.model(POSE).name} does not see the {region.name}'s legs")
    return postures


def chances_of_hands(pose: Pose, thing: Region) -> tuple[Array, float]:
    """Gives the chance that each of `HANDS` is what holds a thing, and the nearer hand's reach to it."""
    left, right = (
        skeleton.reach(pose, side, thing.box) + 0.3 * (1 - pose.chance_seen(f"{side}_wrist")) for side in skeleton.SIDES
    )
    return softmax(_USUAL_HANDS - 8 * np.array([left, right, max(left, right) - 0.2])), min(left, right)


def claim_about(region: Region, description: str) -> Claim | None:
    """Reads a description, if it is one that the object's pose can judge."""
    claim = claim_in(description) if region.name else None
    return claim if claim and (has_front if claim.topic == "facing" else is_person)(region.name) else None


def chance_of(perception: Perception, picture: Picture, region: Region, description: str) -> float | None:
    """Gives the chance that a description holds, or None if the object's pose cannot tell or cannot be had."""
    if claim := claim_about(region, description):
        with suppress(ModelError):
            return _chance_of_claim(perception, picture, region, claim)
    return None


def _chance_of_claim(perception: Perception, picture: Picture, region: Region, claim: Claim) -> float:
    if claim.topic == "posture":
        return float(posture_chances(perception, picture, region)[POSTURES.index(claim.word)])
    if claim.topic == "facing":
        bearing = bearing_of(perception, picture, region, 1.0 if claim.is_of_head else _SHARE_OF_THE_HEAD)
        return _chance_of_facing(eighths(bearing), claim)
    pose = pose_of(perception, picture, region)
    if claim.topic == "higher":
        left_is_higher = skeleton.chance_higher(pose, "left_wrist", "right_wrist")
        return left_is_higher if claim.word == "left" else 1 - left_is_higher
    left, right = (skeleton.chance_raised(pose, side, above_head=claim.is_of_head) for side in skeleton.SIDES)
    both = min(left, right)
    return {"left": left, "right": right, "both": both, "any": max(left, right), "one": abs(left - right)}[claim.word]


def _chance_of_facing(chances: Array, claim: Claim) -> float:
    """Counts a diagonal for both of its ways, except that looking at the camera takes a face turned straight to it."""
    if claim.word == "sideways":
        return float(chances @ ([0, 0.4, 1, 0.4] * 2))
    diagonal = 0.3 if claim.is_of_head and claim.word == "toward" else 1.0
    return float(chances @ [1.0 if way == claim.word else diagonal * (claim.word in way) for way in FACINGS])
