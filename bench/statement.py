"""Runs, explains and times a compiled statement on PyTorch's tensors, through harness/entry_points.cu."""

# mypy: disable-error-code="import-not-found"
import ctypes
import time

import torch
from checking import WrongResult, disagreement, fresh_operands, require_agreement
from libraries import Library, source_of
from torch import Tensor
from workloads.definition import Code, Work

MAX_RANK = 8


class Operand(ctypes.Structure):
    _fields_ = [("data", ctypes.c_void_p), ("shape", ctypes.c_int64 * MAX_RANK),
                ("strides", ctypes.c_int64 * MAX_RANK)]


class Request(ctypes.Structure):
    _fields_ = [("operands", ctypes.POINTER(Operand)), ("forced", ctypes.c_char_p),
                ("batch_milliseconds", ctypes.c_double), ("answer", ctypes.c_char_p)]


class StatementError(Exception):
    pass


class CheckedStatement:
    """A statement with its own operands. Making one runs it once, and raises unless the result is right."""

    def __init__(self, library: Library, code: Code, work: Work, expected: Tensor, forced: str = "") -> None:
        if library.error:
            raise StatementError(library.error)
        self.operands, result = fresh_operands(work, expected)
        if source_of(code, self.operands) != library.source:
            raise StatementError("its code or its operands' types depend on the size of the data")
        if not disagreement(result, expected, work.tolerance):
            raise WrongResult("it passes its check without running")
        self.entry_points = ctypes.CDLL(str(library.path))
        self.forced = forced
        self.has_plan = code.has_plan
        start = time.perf_counter()
        self.call("bench_run_once")
        self.first_call_seconds = time.perf_counter() - start
        require_agreement(result, expected, work.tolerance)

    def call(self, entry_point: str, batch_milliseconds: float = 0) -> str:
        tensors = list(self.operands.values())
        operands = (Operand * len(tensors))(*(Operand(t.data_ptr(), tuple(t.shape), t.stride())
                                              for t in tensors))
        request = Request(operands, self.forced.encode(), batch_milliseconds)
        function = getattr(self.entry_points, entry_point)
        function.restype = ctypes.c_bool
        if tensors[0].is_cuda:
            torch.cuda.synchronize()
        succeeded = function(ctypes.byref(request))
        answer: str = request.answer.decode(errors="replace")
        if not succeeded:
            raise StatementError(answer)
        return answer

    def microseconds(self, batch_milliseconds: float) -> float:
        return int(self.call("bench_time", batch_milliseconds)) / 1e3

    def explain(self) -> tuple[str, str]:
        """The launches' strategies on one line, and the whole plan."""
        strategies, _, plan = self.call("bench_explain").partition("\n")
        return strategies, plan
