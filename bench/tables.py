"""Writes results as Markdown. Times are in microseconds."""

import statistics
from collections.abc import Iterable

from cpu import SPEEDUPS, WAYS, mean_speedups, speedups
from results import PEER_TITLES, Result, Run, Times


def markdown(titles: list[str], rows: list[list[str]]) -> str:
    rule = ["---", *["--:"] * (len(titles) - 1)]
    return "".join(f"| {' | '.join(cells)} |\n" for cells in (titles, rule, *rows))


def shown(time: float | None) -> str:
    return "" if time is None else f"{time:.1f}" if time < 100 else f"{time:.0f}"


def mean_speedup(pairs: Iterable[tuple[float | None, float | None]]) -> str:
    ratios = [peer / ours for ours, peer in pairs if ours and peer]
    return f"{statistics.geometric_mean(ratios):.2f} ({len(ratios)})" if ratios else ""


def against_bar(result: Result) -> str:
    if not (result.ours and result.bar):
        return ""
    return f"{result.ours / result.bar:.2f}{' over' if result.ours > result.bar else ''}"


def gpu_table(run: Run, results: list[Result]) -> str:
    def peer_time(result: Result, peer: str) -> float | None:
        return run.peers.get(result.workload, {}).get(peer)

    def best_time(result: Result) -> float | None:
        return best[1] if (best := run.best_peer(result)) else None

    def our_cells(r: Result) -> list[str]:
        missing = r.not_run or "FAILED"
        return [r.workload, shown(r.ours) or missing, shown(r.floor),
                shown(r.bar) + ("*" if r.bar_is_estimate else ""), against_bar(r),
                str(len(r.strategies.split("+"))) if r.strategies else "",
                *(shown(r.forced.get(forced)) or missing for forced in run.forced)]

    titles = ["Workload", "fancy", "Floor", "Bar", "fancy / bar", "Steps", *run.forced]
    rows = [our_cells(r) for r in results]
    if any(r.jit for r in results):
        titles += ["fx::jit", "First call, s", *(f"jit {forced}" for forced in run.forced)]
        for r, row in zip(results, rows, strict=True):
            row += [shown(r.jit), f"{r.jit_first_call:.2f}" if r.jit_first_call else "",
                    *(shown(r.forced.get(f"jit {forced}")) for forced in run.forced)]
    peers = [peer for peer in PEER_TITLES if any(peer_time(r, peer) for r in results)]
    if not peers:
        return markdown(titles, rows)
    for r, row in zip(results, rows, strict=True):
        best = best_time(r)
        row += [*(shown(peer_time(r, peer)) for peer in peers),
                f"{best / r.ours:.2f}" if best and r.ours else ""]
    rows.append(["**Speed-up, geometric mean** (workloads)", *[""] * (len(titles) - 1),
                 *(mean_speedup((r.ours, peer_time(r, peer)) for r in results) for peer in peers),
                 mean_speedup((r.ours, best_time(r)) for r in results)])
    return markdown([*titles, *(PEER_TITLES[peer] for peer in peers), "Speed-up over the best"], rows)


def cpu_table(rows: dict[str, Times]) -> str:
    def line(name: str, times: Times, ratios: Times) -> list[str]:
        return [name, *(shown(times.get(way)) for way in WAYS),
                *(f"{ratios[title]:.2f}" if title in ratios else "" for title in SPEEDUPS)]
    titles = ["Workload", "One thread", "All threads", "NumPy", "xtensor",
              "NumPy / one thread", "NumPy / all threads", "xtensor / one thread"]
    return markdown(titles, [*(line(name, times, speedups(times)) for name, times in rows.items()),
                             line("**Geometric mean**", {}, mean_speedups(list(rows.values())))])
