"""Other extents, element types and alignments for a workload, drawn from a seed."""

# mypy: disable-error-code="import-not-found"
import torch
from extents import Extents

TYPINGS: dict[str, dict[torch.dtype, torch.dtype]] = {
    "": {},
    "wide": {torch.float16: torch.float32, torch.bfloat16: torch.float32},
    "narrow": {torch.float32: torch.float16}}


class Draw(Extents):
    def __init__(self, seed: int, typing: str = "") -> None:
        super().__init__(seed)
        self.types = TYPINGS[typing]

    def offset(self) -> int:
        """Elements from an aligned address to an operand's first."""
        return self.dice.choice((1, 2, 3, 4)) if self.dice.random() < 0.15 else 0
