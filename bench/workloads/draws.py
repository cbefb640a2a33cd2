"""Other extents, element types and alignments for a workload, drawn from a seed."""

# mypy: disable-error-code="import-not-found"
import math
import random

import torch

TYPINGS: dict[str, dict[torch.dtype, torch.dtype]] = {
    "": {},
    "wide": {torch.float16: torch.float32, torch.bfloat16: torch.float32},
    "narrow": {torch.float32: torch.float16}}


def next_prime(n: int) -> int:
    while n < 2 or any(n % k == 0 for k in range(2, math.isqrt(n) + 1)):
        n += 1
    return n


class Draw:
    """Serves one making of one workload."""

    def __init__(self, seed: int, typing: str = "") -> None:
        self.dice = random.Random(seed)
        self.types = TYPINGS[typing]
        self.shrinkage = self.dice.uniform(1.5, 2.5)  # of the whole, which stays several times the size of L2
        self.parity = self.dice.randrange(2)

    def extent(self, usual: int, least: int, most: int, scales: bool) -> int:
        near = max(1, round(usual * 2 ** self.dice.uniform(-2, 2)))
        kinds = {"usual": usual, "round": max(8, near // 8 * 8), "odd": near | 1, "prime": next_prime(near),
                 "short": round(2 ** self.dice.uniform(1, 6)), "long": near * 8}
        drawn = min(max(self.dice.choice(list(kinds.values())), least), most)
        self.shrinkage *= drawn / usual if scales else 1
        return drawn

    def big(self, usual: int) -> int:
        """Equal extents stay equal."""
        return max(2, int(usual / self.shrinkage)) | self.parity

    def offset(self) -> int:
        """Elements from an aligned address to an operand's first."""
        return self.dice.choice((1, 2, 3, 4)) if self.dice.random() < 0.15 else 0
