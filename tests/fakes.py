"""Stand-ins for the models, so that the engine's own logic can be tested quickly."""

import numpy as np

from seewhy import Capabilities, Detections
from seewhy.core.errors import ModelError
from seewhy.core.poses import KEYPOINT_NAMES, Pose
from seewhy.documents.roles import NO_ANSWER
from seewhy.models.registry import Assigned
from seewhy.planning.formatting import as_program, hand_over_program
from seewhy.planning.plan import Plan

LABELS = ["person", "dog", "cat", "cup", "bench", "car", "banana"]


def program(*lines):
    return "def execute_command(image):\n    scene = ImagePatch(image)\n" + "".join(f"    {line}\n" for line in lines)


class FakeModels:
    """Fills every role itself. `objects` and, for the finder, `others` are (name, box as shares, raw score)."""

    def __init__(self):
        self.objects = [
            ("dog", (0.1, 0.5, 0.3, 0.9), 0.99),
            ("dog", (0.6, 0.4, 0.9, 0.9), 0.98),
            ("cup", (0.4, 0.1, 0.5, 0.3), 0.97),
        ]
        self.others = []
        self.labels = LABELS
        self.plans, self.follow_ups, self.translation = {}, {}, None
        self.vlm_answer = ("maybe", 0.5)
        self.vlm_answers = {}
        """By the opening of the prompt."""
        self.vlm_chances = {}
        """By reply, for a VLM that scores answers."""
        self.quick_answers = [("maybe", 0.1)]
        self.yes_chances = {}
        """The answerer's, by a part of the question; 0.5 for any other."""
        self.option_chances = {}
        """The answerer's, by option; 0.01 for any other."""
        self.capabilities = {"vlm": Capabilities(0.5, is_suggestible=True), "llm": Capabilities(0.3)}
        self.comprehended = {}
        """The comprehender's chances, by answer."""
        self.lines, self.faint_lines = [], []
        self.pose = Pose(np.zeros((len(KEYPOINT_NAMES), 3)))
        """Of whatever is in any box."""
        self.broken = set()
        self.calls, self.prompts = [], []

    def assigned(self, role, listener):
        if role.name in self.broken:
            raise ModelError(f"the {role.name} is missing")
        return Assigned(f"fake {role.name}", f"fake {role.name}", self.capabilities.get(role.name, Capabilities()))

    def load(self, role, listener):
        self.calls.append(role.name)
        return self

    def plan(self, question, task, image_count):
        written = self.plans.get(question)
        if written is None:
            return Plan(hand_over_program(question, task, image_count), handed_over="it is open-ended")
        return Plan(written if written.startswith("def ") else as_program(written, image_count))

    def standing_alone(self, *turns):
        return self.follow_ups.get(turns, turns[0])

    def translate(self, text):
        return self.translation

    def detect(self, image, closer=False):
        names, boxes, scores = zip(*self.objects, strict=True) if self.objects else ((), (), ())
        return Detections.of(boxes, scores, [LABELS.index(name) for name in names])

    def encode(self, image, at_a_glance=False):
        return np.zeros(1)

    def find(self, encoded, name):
        found = [(box, score) for noun, box, score in self.others if noun == name] or [((0, 0, 0.1, 0.1), 0.01)]
        return Detections.of(*zip(*found, strict=True))

    def embed_image(self, image):
        return np.array([*(np.asarray(image).mean(axis=(0, 1)) / 255), 1], np.float32)

    def embed_text(self, text):
        return np.array([20 * (word in text) for word in ("red", "green", "blue")] + [-25], np.float32)

    def estimate(self, image):
        """Farther towards the right."""
        return np.tile(np.linspace(1, 5, 20), (10, 1))

    def encode_for_masks(self, image):
        self.calls.append("encode_for_masks")
        return []

    def mask_in(self, encoded, shares):
        """The ellipse in the box."""
        y, x = (np.mgrid[:200, :200] + 0.5) / 200
        x0, y0, x1, y1 = shares
        return 10 * (1 - np.hypot((2 * x - x0 - x1) / (x1 - x0), (2 * y - y0 - y1) / (y1 - y0)))

    def masks_at(self, encoded, shares):
        """The left or right half."""
        return [(np.tile(np.linspace(-9, 9, 20), (20, 1)) * np.sign(shares[0] - 0.5), 0.9)]

    def pose_in(self, image, box):
        return self.pose

    def read(self, image, closer=False):
        return self.lines + self.faint_lines * closer

    def reply(self, views, prompt, options, long):
        self.prompts.append(prompt)
        return next((answer for start, answer in self.vlm_answers.items() if prompt.startswith(start)), self.vlm_answer)

    def chances_of_replies(self, views, prompt, replies):
        self.prompts.append(prompt)
        return [self.vlm_chances.get(reply, 0.001) for reply in replies]

    def guesses(self, encoded, question):
        return self.quick_answers

    def chances(self, encoded, question, options):
        yes = next((chance for part, chance in self.yes_chances.items() if part in question), 0.5)
        return [({"yes": yes, "no": 1 - yes} | self.option_chances).get(option, 0.01) for option in options]

    def chances_of_answers(self, question, text, proposals):
        return dict.fromkeys((NO_ANSWER, *proposals), 0.001) | self.comprehended

    def chance_of_yes(self, question, text):
        return self.comprehended.get("yes", 0.5)

    def complete(self, messages, max_tokens):
        return "Paris.\nIt is large."
