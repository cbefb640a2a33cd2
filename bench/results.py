"""A run's results, and the two files that hold them. Times are in microseconds."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

PEER_TITLES = {"eager": "PyTorch eager", "compiled": "torch.compile", "jax": "JAX", "cupy": "CuPy",
               "cccl": "Thrust or CUB"}
Times = dict[str, float]


@dataclass
class Result:
    workload: str
    group: str
    bar: float | None
    bar_is_estimate: bool
    floor: float | None = None
    ours: float | None = None
    jit: float | None = None
    jit_first_call: float | None = None  # in seconds, with whatever the disk's cache has
    forced: Times = field(default_factory=dict)  # by what --force said
    strategies: str = ""  # of the launches that fx::explain lists
    build_seconds: float | None = None
    not_run: str = ""  # why, where that is no failure
    failures: list[str] = field(default_factory=list)


@dataclass
class Run:
    card: str
    copy_gb_per_second: float
    forced: list[str]
    results: list[Result] = field(default_factory=list)
    peers: dict[str, Times] = field(default_factory=dict)  # by workload, then peer

    def best_peer(self, result: Result) -> tuple[str, float] | None:
        return min(self.peers.get(result.workload, {}).items(), key=lambda item: item[1], default=None)

    def save(self, folder: Path) -> None:
        """The peers have a file of their own, which a later run can reuse."""
        ours = asdict(self)
        (folder / "peers.json").write_text(json.dumps(ours.pop("peers"), indent=1))
        (folder / "fancy.json").write_text(json.dumps(ours, indent=1))


def load_peers(path: Path) -> dict[str, Times]:
    return {workload: {peer: time for peer, time in times.items() if peer in PEER_TITLES}
            for workload, times in json.loads(path.read_text()).items()}


def load_run(folder: Path) -> Run:
    ours = json.loads((folder / "fancy.json").read_text())
    results = [Result(**result) for result in ours.pop("results")]
    return Run(**ours, results=results, peers=load_peers(folder / "peers.json"))
