"""Checks the extension against NumPy. Run it with the build folder in PYTHONPATH."""

import importlib
import importlib.util
import unittest
import weakref
from typing import Any

import numpy as np


def if_installed(name: str) -> Any:
    return importlib.import_module(name) if importlib.util.find_spec(name) else None


example = importlib.import_module("fancy_example")
torch = if_installed("torch")
built_for_gpu = hasattr(example, "sync")
cupy: Any = if_installed("cupy") if built_for_gpu else None

# Small whole numbers, so that every result is exact.
TABLE = np.arange(80, dtype=np.float32).reshape(10, 8)
IDS = np.array([[9, 0, 4], [4, -1, 2]], dtype=np.int64)
POSITION = np.arange(24, dtype=np.float32).reshape(3, 8) * 100
EMBEDDED = TABLE[IDS] * 2 + POSITION
TARGETS = np.array([1, 3, 1, 0, 1, 3, 3, 1, 0, -1], dtype=np.int64)
SCATTERED = np.zeros((5, 8), dtype=np.float32)
np.add.at(SCATTERED, TARGETS, TABLE)
BAD_INDEX = "index 10 is out of bounds for axis 0 with extent 10"
ONE_BAD_ID = np.where(IDS == 9, 10, IDS)
LATE_CYCLES = 400_000_000  # A fifth of a second on the GPU: far longer than the host needs to queue the rest.

same = np.testing.assert_array_equal


class Legacy:
    """Exports an array as producers did before DLPack 1.0."""

    def __init__(self, array: Any) -> None:
        self.array = array

    def __dlpack_device__(self) -> Any:
        return self.array.__dlpack_device__()

    def __dlpack__(self, *, stream: Any = None) -> Any:
        return self.array.__dlpack__(stream=stream)


def read_only(array: Any) -> Any:
    view = array.view()
    view.flags.writeable = False
    return view


class OnHost(unittest.TestCase):
    def test_embed(self) -> None:
        same(np.from_dlpack(example.embed(TABLE, IDS, 2, POSITION)), EMBEDDED)

    def test_negative_and_zero_strides(self) -> None:
        table, ids, position = TABLE[::-1, ::-2], IDS[:, ::-1], np.broadcast_to(POSITION[1, :4], (3, 4))
        same(np.from_dlpack(example.embed(table, ids, 3, position)), table[ids] * 3 + position)

    def test_no_ids(self) -> None:
        self.assertEqual(np.from_dlpack(example.embed(TABLE, IDS[:0], 2, POSITION)).shape, (0, 3, 8))

    def test_scatter_add_writes_in_place(self) -> None:
        out = np.zeros((8, 5), dtype=np.float32)
        example.scatter_add(out.T[::-1], read_only(TARGETS), read_only(TABLE))
        same(out.T[::-1], SCATTERED)

    def test_read_only_output(self) -> None:
        with self.assertRaisesRegex(TypeError, "is read-only, but writable float32"):
            example.scatter_add(read_only(np.zeros_like(SCATTERED)), TARGETS, TABLE)

    def test_legacy_capsules_both_ways(self) -> None:
        same(np.from_dlpack(Legacy(example.embed(Legacy(TABLE), IDS, 2, POSITION))), EMBEDDED)

    def test_result_is_shared_and_outlives_its_object(self) -> None:
        result = example.embed(TABLE, IDS, 2, POSITION)
        first, second = np.from_dlpack(result), np.from_dlpack(result)
        with self.assertRaises(BufferError):
            result.__dlpack__(dl_device=(2, 0))
        del result
        example.embed(TABLE, IDS, 5, POSITION)  # would reuse the memory, had it been freed
        self.assertTrue(np.shares_memory(first, second))
        same(first, EMBEDDED)

    def test_inputs_are_given_back_even_when_refused(self) -> None:
        table, wrong = TABLE.copy(), TABLE.astype(np.float64)
        watched: list[Any] = [weakref.ref(table), weakref.ref(wrong)]
        example.embed(table, IDS, 2, POSITION)
        with self.assertRaisesRegex(TypeError, "holds float64, but float32 was asked for"):
            example.embed(table, IDS, 2, wrong)
        del table, wrong
        self.assertEqual([each() for each in watched], [None, None])

    def test_mistakes(self) -> None:
        with self.assertRaisesRegex(IndexError, BAD_INDEX):
            example.embed(TABLE, ONE_BAD_ID, 2, POSITION)
        with self.assertRaisesRegex(ValueError, r"rank 1 and shape \(3,\), but rank 2"):
            example.embed(TABLE, IDS[0], 2, POSITION)
        with self.assertRaisesRegex(ValueError, "cannot be broadcast"):
            example.embed(TABLE, IDS, 2, POSITION[:2])
        with self.assertRaisesRegex(TypeError, "__dlpack__"):
            example.embed(TABLE, [[0]], 2, POSITION)

    @unittest.skipUnless(torch, "PyTorch is not installed")
    def test_pytorch_on_the_cpu(self) -> None:
        result = example.embed(torch.tensor(TABLE), torch.tensor(IDS), 2, POSITION)
        same(torch.from_dlpack(result).numpy(), EMBEDDED)


@unittest.skipUnless(built_for_gpu and torch and torch.cuda.is_available(), "needs nvcc, a GPU and PyTorch")
class PyTorchOnGpu(unittest.TestCase):
    def setUp(self) -> None:
        self.table, self.ids, self.position = (torch.tensor(x).cuda() for x in (TABLE, IDS, POSITION))
        # Loading a kernel can wait for the whole device, which would hide a missing order between streams.
        torch.from_dlpack(example.embed(self.table.clone(), self.ids, 7, self.position)).cpu()
        torch.cuda._sleep(1)
        torch.cuda.synchronize()
        example.sync()  # gives back the inputs of earlier tests

    def test_strided_inputs_on_the_default_stream(self) -> None:
        result = example.embed(self.table[:, 1::2], self.ids.T, 3, self.position[:2, 4:])
        expected = TABLE[:, 1::2][IDS.T] * 3 + POSITION[:2, 4:]
        same(torch.from_dlpack(result).cpu().numpy(), expected)

    def test_late_input_on_the_callers_stream(self) -> None:
        stream = torch.cuda.Stream()
        late, out = torch.zeros_like(self.table), torch.zeros(5, 8, device="cuda")
        targets = torch.tensor(TARGETS).cuda()
        example.scatter_add(out, targets, late)
        example.sync()
        with torch.cuda.stream(stream):
            torch.cuda._sleep(LATE_CYCLES)
            late.copy_(self.table)
            example.scatter_add(out, targets, late, stream=stream.cuda_stream)
            self.assertFalse(stream.query(), "the call waited for the stream")
            same(out.cpu().numpy(), SCATTERED)

    def test_producer_statement_and_consumer_on_three_streams(self) -> None:
        producer, worker, consumer = (torch.cuda.Stream() for _ in range(3))
        late = torch.zeros_like(self.table)
        torch.cuda.synchronize()
        with torch.cuda.stream(producer):
            torch.cuda._sleep(LATE_CYCLES)
            late.copy_(self.table)
            result = example.embed(late, self.ids, 2, self.position, stream=worker.cuda_stream)
        with torch.cuda.stream(consumer):
            same(torch.from_dlpack(result).cpu().numpy(), EMBEDDED)

    def test_an_input_is_kept_until_its_statement_is_done(self) -> None:
        stream = torch.cuda.Stream()
        before = torch.cuda.memory_allocated()
        table = self.table.clone()
        with torch.cuda.stream(stream):
            torch.cuda._sleep(LATE_CYCLES)
        result = example.embed(table, self.ids, 2, self.position, stream=stream.cuda_stream)
        del table
        self.assertGreater(torch.cuda.memory_allocated(), before)
        example.sync(stream.cuda_stream)
        self.assertEqual(torch.cuda.memory_allocated(), before)
        same(torch.from_dlpack(result).cpu().numpy(), EMBEDDED)

    def test_mistakes(self) -> None:
        stream = torch.cuda.Stream().cuda_stream
        example.embed(self.table, torch.tensor(ONE_BAD_ID).cuda(), 2, self.position, stream=stream)
        with self.assertRaisesRegex(IndexError, BAD_INDEX):
            example.sync(stream)
        with self.assertRaisesRegex(TypeError, "is in host memory, but the current device is CUDA device"):
            example.embed(self.table, IDS, 2, self.position)
        with self.assertRaisesRegex(TypeError, "CUDA device 0, but host memory was asked for"):
            example.embed(TABLE, self.ids, 2, POSITION)
        with self.assertRaisesRegex(TypeError, "holds bfloat16, but float32"):
            example.embed(self.table.bfloat16(), self.ids, 2, self.position)


@unittest.skipUnless(cupy and cupy.is_available(), "needs nvcc, a GPU and CuPy")
class CuPyOnGpu(unittest.TestCase):
    stream: Any  # It must outlive the results that are made on it, or handed to it.

    @classmethod
    def setUpClass(cls) -> None:
        cls.stream = cupy.cuda.Stream(non_blocking=True)

    def setUp(self) -> None:
        self.table, self.ids, self.position = (cupy.asarray(x) for x in (TABLE, IDS, POSITION))
        cupy.cuda.Device().synchronize()

    def test_negative_strides(self) -> None:
        result = example.embed(self.table[::-1, ::-2], self.ids[:, ::-1], 3, self.position[:, :4])
        same(cupy.from_dlpack(result).get(), TABLE[::-1, ::-2][IDS[:, ::-1]] * 3 + POSITION[:, :4])

    def test_scatter_add_writes_in_place(self) -> None:
        out = cupy.zeros((8, 5), dtype=cupy.float32)
        example.scatter_add(out.T[::-1], cupy.asarray(TARGETS), self.table)
        same(out.get().T[::-1], SCATTERED)

    def test_late_input_on_the_callers_stream(self) -> None:
        source = 'extern "C" __global__ void spin(long long n) { for (n += clock64(); clock64() < n;) {} }'
        spin = cupy.RawKernel(source, "spin")
        # The first round loads the kernels, which can wait for the whole device.
        for scale, cycles in ((4, 1), (5, LATE_CYCLES)):
            with self.stream:
                late = cupy.zeros_like(self.table)
                spin((1,), (1,), (np.int64(cycles),))
                late += self.table
                result = example.embed(late, self.ids, scale, self.position, stream=self.stream.ptr)
            found = cupy.from_dlpack(result).get()  # on the default stream
            same(found, TABLE[IDS] * scale + POSITION)

    def test_bad_index(self) -> None:
        example.embed(self.table, cupy.asarray(ONE_BAD_ID), 2, self.position, stream=self.stream.ptr)
        with self.assertRaisesRegex(IndexError, BAD_INDEX):
            example.sync(self.stream.ptr)


if __name__ == "__main__":
    unittest.main(verbosity=2)
