"""Joins fancy's times with its peers', and writes them as Markdown. Times are in microseconds."""

import statistics
from collections.abc import Iterable
from dataclasses import dataclass

from cpu import SPEEDUPS, WAYS, mean_speedups, speedups

PEER_TITLES = {"eager": "PyTorch eager", "compiled": "torch.compile", "jax": "JAX", "cupy": "CuPy",
               "cccl": "Thrust or CUB"}
# The rows of fancy_bench that time Thrust or CUB, by the workload that each repeats.
CCCL_ROWS = {"take_random": "take_random_thrust", "lut": "lut_thrust", "full_sum": "full_sum_cub",
             "thrust_reduce_gather": "thrust_reduce_permutation"}
Times = dict[str, float]


@dataclass
class Result:
    workload: str
    ours: float | None  # None if the result was wrong
    floor: float
    bar: float | None
    peers: Times

    @property
    def best_peer(self) -> str:
        return min(self.peers, key=self.peers.__getitem__)


def join(bench_rows: dict[str, Times], peer_rows: dict[str, Times]) -> list[Result]:
    results = []
    for name, row in bench_rows.items():
        if name in CCCL_ROWS.values():
            continue
        peers = {peer: time for peer, time in peer_rows.get(name, {}).items() if peer in PEER_TITLES}
        if cccl_time := bench_rows.get(CCCL_ROWS.get(name, ""), {}).get("automatic"):
            peers["cccl"] = cccl_time
        results.append(Result(name, row["automatic"], row["floor"], row["bar"], peers))
    return results


def markdown(titles: list[str], rows: list[list[str]]) -> str:
    rule = ["---", *["--:"] * (len(titles) - 1)]
    return "".join(f"| {' | '.join(cells)} |\n" for cells in (titles, rule, *rows))


def shown(time: float | None) -> str:
    return "" if time is None else f"{time:.1f}" if time < 100 else f"{time:.0f}"


def mean_speedup(pairs: Iterable[tuple[float | None, float | None]]) -> str:
    ratios = [peer / ours for ours, peer in pairs if ours and peer]
    return f"{statistics.geometric_mean(ratios):.2f} ({len(ratios)})" if ratios else ""


def gpu_table(results: list[Result]) -> str:
    peers = [peer for peer in PEER_TITLES if any(peer in result.peers for result in results)]
    best = [min(result.peers.values(), default=None) for result in results]
    rows = [[r.workload, shown(r.ours) or "FAILED", shown(r.floor), shown(r.bar),
             *(shown(r.peers.get(peer)) for peer in peers), f"{time / r.ours:.2f}" if time and r.ours else ""]
            for r, time in zip(results, best, strict=True)]
    rows.append(["**Speed-up, geometric mean** (workloads)", "", "", "",
                 *(mean_speedup((r.ours, r.peers.get(peer)) for r in results) for peer in peers),
                 mean_speedup(zip((r.ours for r in results), best, strict=True))])
    titles = ["Workload", "fancy", "Floor", "Bar", *(PEER_TITLES[peer] for peer in peers)]
    return markdown([*titles, "Speed-up over the best"], rows)


def cpu_table(rows: dict[str, Times]) -> str:
    def line(name: str, times: Times, ratios: Times) -> list[str]:
        return [name, *(shown(times.get(way)) for way in WAYS),
                *(f"{ratios[title]:.2f}" if title in ratios else "" for title in SPEEDUPS)]
    titles = ["Workload", "One thread", "All threads", "NumPy", "xtensor",
              "NumPy / one thread", "NumPy / all threads", "xtensor / one thread"]
    return markdown(titles, [*(line(name, times, speedups(times)) for name, times in rows.items()),
                             line("**Geometric mean**", {}, mean_speedups(list(rows.values())))])
