"""What a workload is: its data, its peers' idioms, fancy's statement, its compulsory bytes and its bar."""

# mypy: disable-error-code="import-not-found"
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from torch import Tensor

from workloads.data import made_on, shifted
from workloads.draws import Draw

Idiom = Callable[..., Any]


@dataclass(frozen=True)
class Tolerance:
    relative: float = 0
    absolute: float = 0
    share_wrong: float = 0  # of the elements, where a tie or a rounding may change the answer altogether


EXACT = Tolerance()
ROUNDED = Tolerance(1e-2, 1e-2)  # allows for arithmetic in 16 bits, or in another order


@dataclass(frozen=True)
class Code:
    """C++ that sees the operands as views, and what harness/statement.hpp declares."""

    statement: str  # timed; it also sees `exec` and `checked`
    setup: str = ""  # not timed
    headers: tuple[str, ...] = ()
    gpu_only: bool = False
    has_plan: bool = True  # False if its steps depend on its data, so that fx::explain cannot list them


@dataclass(frozen=True)
class Work:
    args: list[Tensor]
    eager: list[Idiom]  # PyTorch's idioms. The first is the reference, and its parameters name the operands.
    fancy: str | Code | None  # writes `y`, or args[0] if in_place; None if fancy has no spelling for it yet
    tolerance: Tolerance = EXACT
    # Each distinct input element read once and each output element written once, where that is not simply
    # the size of the arguments and the result.
    compulsory_bytes: int | None = None
    in_place: bool = False  # every idiom updates args[0], and returns it
    in_double: bool = False  # the reference widens float32, since a long sum drifts
    buffers: dict[str, Tensor] = field(default_factory=dict)  # more operands, for the C++ to write
    compiled: tuple[int, ...] = (0,)  # the idioms that also go through torch.compile
    jax: Idiom | None = None
    cupy: Idiom | None = None
    cccl: Code | None = None  # Thrust or CUB
    result_offset: int = 0  # elements from an aligned address to y
    has_peers: bool = True  # False if the reference only checks, because it does more work than is timed


def returning(call: str) -> str:
    """The statement for a call that makes an array. Only the check copies that array to `y`."""
    return f"const auto made = {call}; if (checked) y(ellipsis) = made"


@dataclass(frozen=True)
class Workload:
    name: str
    group: "Group"
    bar: float | None  # the microseconds to reach on an H100 80GB HBM3
    bar_is_estimate: bool  # no program has been seen to reach it
    define: Callable[[], Work]

    def make(self, device: str, draw: Draw | None = None) -> Work:
        """The same data on every call: at full size on "cuda", and small on "cpu"."""
        with made_on(device, draw):
            work = self.define()
        if draw is None:
            return work
        return replace(work, args=[shifted(a, draw.offset()) for a in work.args], result_offset=draw.offset())

    def fancy_code(self, work: Work) -> Code | None:
        code = Code(work.fancy) if isinstance(work.fancy, str) else work.fancy
        return code and replace(code, headers=(self.group.header, *code.headers))


class Group:
    def __init__(self, name: str, header: str) -> None:
        self.name = name
        self.header = header  # every statement gets it, so the smallest that will do builds fastest
        self.workloads: list[Workload] = []

    def workload(self, bar: float | None,
                 estimate: bool = False) -> Callable[[Callable[[], Work]], Callable[[], Work]]:
        def register(define: Callable[[], Work]) -> Callable[[], Work]:
            self.workloads.append(Workload(define.__name__, self, bar, estimate, define))
            return define
        return register
