"""The result that a workload must give, the operands that its C++ sees, and the comparison."""

# mypy: disable-error-code="import-not-found"
import inspect

import torch
from torch import Tensor
from workloads.data import shifted
from workloads.definition import Tolerance, Work


class WrongResult(Exception):
    pass


def fresh_arguments(work: Work) -> list[Tensor]:
    first, *others = work.args
    return [shifted(first, int(first.storage_offset())) if work.in_place else first, *others]


def reference(work: Work) -> Tensor:
    arguments = fresh_arguments(work)
    if work.in_double:
        return work.eager[0](*(a.double() if a.dtype == torch.float32 else a for a in arguments)).float()
    return work.eager[0](*arguments)


def poisoned(like: Tensor, offset: int = 0) -> Tensor:
    """All bits set, which is NaN in every floating type: an element left unwritten fails the check."""
    result = like.new_empty(offset + like.numel())
    result.view(torch.uint8).fill_(255)
    return result[offset:].view(like.shape)


def fresh_operands(work: Work, expected: Tensor) -> tuple[dict[str, Tensor], Tensor]:
    """The operands by name, and the one that is to hold the result."""
    arguments = fresh_arguments(work)
    named = dict(zip(inspect.signature(work.eager[0]).parameters, arguments, strict=True))
    named |= {name: poisoned(buffer) for name, buffer in work.buffers.items()}
    if work.in_place:
        return named, arguments[0]
    named["y"] = poisoned(expected, work.result_offset)
    return named, named["y"]


def disagreement(got: Tensor, expected: Tensor, tolerance: Tolerance) -> str | None:
    """NaN is always wrong."""
    if got.shape != expected.shape:
        return f"the shape is {tuple(got.shape)}, not {tuple(expected.shape)}"
    if tolerance.relative or tolerance.absolute:
        right = torch.isclose(got.float(), expected.float(), tolerance.relative, tolerance.absolute)
    else:
        right = got == expected
    wrong = right.numel() - int(right.count_nonzero())
    if wrong > tolerance.share_wrong * right.numel():
        return f"{wrong} of {right.numel()} elements are wrong"
    return None


def require_agreement(got: Tensor, expected: Tensor, tolerance: Tolerance) -> None:
    if reason := disagreement(got, expected, tolerance):
        raise WrongResult(reason)
