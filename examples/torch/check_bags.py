"""Checks the operator against PyTorch's own. It needs a GPU, and takes a minute or two to build."""

# mypy: disable-error-code="import-not-found"
import unittest

import torch
import torch.nn.functional as F
from bags import sync, weighted_bags
from torch import Tensor
from torch.testing import assert_close


def inputs(rows: int, count: int, width: int, dtype: torch.dtype) -> list[Tensor]:
    """Some bags are empty, and some ids repeat."""
    ends = torch.randint(count + 1, (count // 4,)).sort().values
    offsets = torch.cat([torch.tensor([0, 0]), ends, torch.tensor([count])])
    return [each.cuda() for each in (torch.randn(rows, width, dtype=dtype), torch.randint(rows, (count,)),
                                     offsets, torch.randn(count, dtype=dtype))]


def expected(table: Tensor, ids: Tensor, offsets: Tensor, weights: Tensor) -> Tensor:
    return F.embedding_bag(ids, table.double(), offsets, mode="sum", per_sample_weights=weights.double(),
                           include_last_offset=True).to(table.dtype)


class WeightedBags(unittest.TestCase):
    def setUp(self) -> None:
        torch.manual_seed(0)

    def test_values_of_each_type_and_a_strided_table(self) -> None:
        for dtype, error in ((torch.float64, 1e-12), (torch.float32, 1e-4), (torch.bfloat16, 0.1)):
            table, *rest = inputs(1000, 50_000, 48, dtype)
            for each in (table, table[:, 1::2]):
                assert_close(weighted_bags(each, *rest), expected(each, *rest), atol=error, rtol=error)

    def test_gradients(self) -> None:
        table, ids, offsets, weights = inputs(7, 24, 5, torch.float64)
        arguments = (table.requires_grad_(), ids, offsets, weights.requires_grad_())
        self.assertTrue(torch.autograd.gradcheck(weighted_bags, arguments, nondet_tol=1e-12))
        torch.library.opcheck(weighted_bags, arguments)

    def test_it_waits_its_turn_on_the_current_stream(self) -> None:
        table, *rest = inputs(1000, 50_000, 48, torch.float64)
        late = torch.zeros_like(table)
        torch.cuda.synchronize()
        with torch.cuda.stream(torch.cuda.Stream()):
            torch.cuda._sleep(200_000_000)
            late.copy_(table)
            assert_close(weighted_bags(late, *rest), expected(table, *rest))

    def test_scratch_comes_from_pytorch_and_goes_back(self) -> None:
        arguments = inputs(1000, 500_000, 48, torch.float32)
        before = torch.cuda.memory_allocated()
        torch.cuda.reset_peak_memory_stats()
        sums = weighted_bags(*arguments)
        self.assertGreater(torch.cuda.max_memory_allocated(), torch.cuda.memory_allocated())
        del sums
        self.assertEqual(torch.cuda.memory_allocated(), before)

    def test_a_captured_graph_reads_new_values(self) -> None:
        arguments = inputs(1000, 50_000, 48, torch.float64)
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            sums = weighted_bags(*arguments)
        for _ in range(2):
            for each, new in zip(arguments, inputs(1000, 50_000, 48, torch.float64), strict=True):
                each.copy_(new)
            graph.replay()
            assert_close(sums, expected(*arguments))

    def test_mistakes_are_named(self) -> None:
        table, ids, offsets, weights = inputs(7, 24, 5, torch.float32)
        with self.assertRaisesRegex(TypeError, "holds Int, not Long"):
            weighted_bags(table, ids.int(), offsets, weights)
        with self.assertRaisesRegex(ValueError, r"shape \[24, 1\], not rank 1"):
            weighted_bags(table, ids, offsets, weights[:, None])
        with self.assertRaisesRegex(ValueError, "is on cpu, not on cuda"):
            weighted_bags(table, ids.cpu(), offsets, weights)
        weighted_bags(table, ids * 0 + 7, offsets, weights)
        with self.assertRaisesRegex(IndexError, "index 7 is out of bounds"):
            sync()
        assert_close(weighted_bags(table, ids, offsets, weights), expected(table, ids, offsets, weights))


if __name__ == "__main__":
    unittest.main()
