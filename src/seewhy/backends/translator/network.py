"""The translator's own network: it writes each English word freely or takes it from a foreign word's offers."""

import torch
from torch import Tensor, nn

from seewhy.backends.translator.tables import MOST_WORDS, OTHER, ROLES

_WIDTH, _HEADS, _LAYERS, _MINILM_WIDTH = 160, 4, 3, 384
_NEVER = -1e4


class _Attention(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(_WIDTH)
        self.query, self.out = nn.Linear(_WIDTH, _WIDTH), nn.Linear(_WIDTH, _WIDTH)
        self.key_value = nn.Linear(_WIDTH, 2 * _WIDTH)

    def forward(self, states: Tensor, bias: Tensor, memory: Tensor | None = None) -> Tensor:
        normed = self.norm(states)
        query, key, value = (
            part.unflatten(-1, (_HEADS, _WIDTH // _HEADS)).transpose(1, 2)
            for part in (self.query(normed), *self.key_value(normed if memory is None else memory).chunk(2, -1))
        )
        weights = (query @ key.transpose(2, 3) * (_HEADS / _WIDTH) ** 0.5 + bias).softmax(-1)
        return states + self.out((weights @ value).transpose(1, 2).flatten(2))


def _feed_forward() -> nn.Module:
    return nn.Sequential(nn.LayerNorm(_WIDTH), nn.Linear(_WIDTH, 2 * _WIDTH), nn.ReLU(), nn.Linear(2 * _WIDTH, _WIDTH))


def _table(rows: int, width: int = _WIDTH, spread: float = 0.3) -> nn.Embedding:
    table = nn.Embedding(rows, width)
    nn.init.normal_(table.weight, std=spread)
    return table


def _places(states: Tensor) -> tuple[Tensor, Tensor]:
    """Each position, and its offset from each other: 0 to 16, with 8 for itself."""
    places = torch.ones_like(states[0, :, 0], dtype=torch.long).cumsum(0) - 1
    return places.clamp(max=MOST_WORDS - 1), (places[None] - places[:, None]).clamp(-8, 8) + 8


class Pointer(nn.Module):
    def __init__(self, features: int, free_words: int) -> None:
        super().__init__()
        self.features, self.meaning = _table(features + 1), nn.Linear(_MINILM_WIDTH, _WIDTH)
        self.source_place, self.target_place = _table(MOST_WORDS, spread=0.1), _table(MOST_WORDS, spread=0.1)
        self.source_offset, self.target_offset = _table(17, _HEADS), _table(17, _HEADS)
        with torch.no_grad():  # Heads start out looking at near neighbours, on either side.
            offsets = torch.arange(-8.0, 9)[:, None]
            self.source_offset.weight.copy_(
                -(offsets - torch.tensor([-1, 1, 0, 0])).abs() * torch.tensor([1, 1, 0.3, 0])
            )
            self.target_offset.weight.copy_(-offsets.abs() * torch.tensor([1, 0.5, 0.2, 0]))
        self.readers = nn.ModuleList(nn.ModuleList([_Attention(), _feed_forward()]) for _ in range(_LAYERS))
        self.writers = nn.ModuleList(
            nn.ModuleList([_Attention(), _Attention(), _feed_forward()]) for _ in range(_LAYERS - 1)
        )
        self.source_norm, self.target_norm = nn.LayerNorm(_WIDTH), nn.LayerNorm(_WIDTH)
        self.last_word, self.last_role = _table(free_words), _table(ROLES)
        self.progress = nn.Linear(2 * _WIDTH, _WIDTH)
        self.spent = _table(1, _HEADS)
        self.free, self.point = nn.Linear(_WIDTH, free_words), nn.Linear(_WIDTH, _WIDTH + 2)
        self.role_wanted, self.role_given = nn.Linear(_WIDTH, ROLES), nn.Linear(_WIDTH, ROLES)
        self.rank = _table(8, 1)

    def read(self, features: Tensor, vectors: Tensor, present: Tensor) -> Tensor:
        states = self.features(features).sum(2) + self.meaning(4 * vectors)
        places, offsets = _places(states)
        states = states + self.source_place(places)
        bias = self.source_offset(offsets).permute(2, 0, 1) + _NEVER * (1 - present[:, None, None])
        for attend, feed in self.readers:
            states = attend(states, bias)
            states = states + feed(states)
        return self.source_norm(states)

    def write(
        self, memory: Tensor, present: Tensor, choices: Tensor, likeness: Tensor, written: Tensor, givers: Tensor
    ) -> Tensor:
        """After each word written, the log-probabilities of the free words, and then of every offer."""
        shares = givers / givers.sum(-1, keepdim=True).clamp(min=1)
        spent = shares.cumsum(1).clamp(max=1)
        progress = torch.cat([shares @ memory, ((1 - spent) * present[:, None]) @ memory / 3], -1)
        states = self.last_word(written[..., 0]) + self.last_role(written[..., 1]) + self.progress(progress)
        places, offsets = _places(states)
        states = states + self.target_place(places)
        own_bias = self.target_offset(offsets).permute(2, 0, 1) + _NEVER * (offsets > 8)
        source_bias = 3 * spent[:, None] * self.spent.weight[0, :, None, None] + _NEVER * (1 - present[:, None, None])
        for attend, consult, feed in self.writers:
            states = consult(attend(states, own_bias), source_bias, memory)
            states = states + feed(states)
        states = self.target_norm(states)

        free, pointing = self.free(states), self.point(states)
        roles, ranks, free_places = choices[..., 0], choices[..., 1], choices[..., 2]

        def picked(scores: Tensor, indices: Tensor) -> Tensor:
            return scores.gather(2, indices.flatten(1)[:, None].expand(-1, scores.shape[1], -1))

        words = pointing[..., 2:] @ memory.transpose(1, 2) / _WIDTH**0.5 + spent * (pointing[..., :1] - 3)
        fixed = self.role_given(memory).gather(2, roles) + 3 * self.rank(ranks)[..., 0] + _NEVER * (roles == 0)
        offers = (
            (words[..., None] + fixed[:, None] + likeness[:, None] * (1 + pointing[..., 1:2, None])).flatten(2)
            + picked(self.role_wanted(states), roles)
            + picked(free, free_places) * (free_places != OTHER).flatten(1)[:, None]
        )
        return torch.cat([free, offers], -1).float().log_softmax(-1)
