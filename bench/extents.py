"""Other extents for a workload, drawn from a seed: odd, prime, short and long ones."""

import math
import random


def next_prime(n: int) -> int:
    while n < 2 or any(n % k == 0 for k in range(2, math.isqrt(n) + 1)):
        n += 1
    return n


class Extents:
    """Serves one making of one workload."""

    def __init__(self, seed: int) -> None:
        self.dice = random.Random(seed)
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
