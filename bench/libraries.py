"""Compiles each statement into a shared library of its own, unless an earlier build is up to date.

A statement's source depends only on its operands' types and ranks, which small data on the CPU shows. So a
machine without a GPU can build for one that has it.
"""

# mypy: disable-error-code="import-not-found"
import hashlib
import json
import shutil
import subprocess
import time
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor
from workloads.definition import Code

BENCH = Path(__file__).resolve().parent
HOST = "host"  # the target whose libraries run on the CPU; the others are named as nvcc names them
JIT = "jit"  # the one whose libraries g++ builds, and which make their kernels at run time
C_TYPES = {torch.float32: "float", torch.float64: "double", torch.float16: "__half",
           torch.bfloat16: "__nv_bfloat16", torch.int64: "std::int64_t", torch.int32: "std::int32_t",
           torch.int16: "std::int16_t", torch.int8: "std::int8_t", torch.uint8: "std::uint8_t",
           torch.bool: "bool"}
SOURCE = """\
{includes}
#include "harness/entry_points.cu"

using namespace fancy::indexing;

bench::statement bench::make_statement(const operand* operands) {{
{views}
  {setup}
  return [=]([[maybe_unused]] executor exec, [[maybe_unused]] bool checked) {{
    {statement};
  }};
}}
"""


@dataclass
class Library:
    path: Path
    source: str
    error: str | None = None  # if it did not compile
    build_seconds: float = 0
    reused: bool = False


def source_of(code: Code, operands: dict[str, Tensor]) -> str:
    views = [f"  [[maybe_unused]] const auto {name} = as_view<{C_TYPES[t.dtype]}, {t.dim()}>(operands[{k}]);"
             for k, (name, t) in enumerate(operands.items())]
    return SOURCE.format(includes="".join(f"#include <{header}>\n" for header in code.headers),
                         views="\n".join(views), setup=code.setup, statement=code.statement)


def compiler_for(target: str) -> list[str]:
    common = ["-std=c++20", "-DNDEBUG", "-shared"]
    if target == HOST:
        return ["g++", *common, "-x", "c++", "-fPIC", "-fvisibility=hidden"]
    if target == JIT:
        return ["g++", *common, "-x", "c++", "-fPIC", "-fvisibility=hidden", "-O2", "-s", "-DBENCH_JIT"]
    return ["nvcc", *common, "-O3", "--extended-lambda", "-Xcompiler=-fPIC,-fvisibility=hidden",
            "-Xlinker=--strip-all", f"-gencode=arch={target.replace('sm_', 'compute_')},code={target}"]


def toolkit_flags(target: str) -> list[str]:
    """What nvcc would find by itself. Every host compiler needs the headers, for __half."""
    nvcc = shutil.which("nvcc")
    if not nvcc or target not in (HOST, JIT):
        return []
    toolkit = Path(nvcc).resolve().parent.parent
    libraries = [f"-L{toolkit}/lib64", f"-Wl,-rpath,{toolkit}/lib64", "-lnvrtc", "-lcudart"]
    return ["-isystem", str(toolkit / "include"), *(libraries if target == JIT else [])]


def digest_of_files(*folders: Path) -> str:
    """By contents, since neither a file's time nor its full path survives a copy to another machine."""
    digest = hashlib.sha256()
    for folder in folders:
        for path in sorted(path for path in folder.rglob("*") if path.is_file()):
            digest.update(f"{path.relative_to(folder)}\0".encode() + path.read_bytes())
    return digest.hexdigest()


class Builder:
    def __init__(self, folder: Path, include: Path, target: str) -> None:
        self.folder = folder.resolve() / target
        self.folder.mkdir(parents=True, exist_ok=True)
        self.compiler = compiler_for(target)
        self.search_path = ["-I", str(include), "-I", str(BENCH), *toolkit_flags(target)]
        self.headers_digest = digest_of_files(include / "fancy", BENCH / "harness")

    def build(self, name: str, source: str) -> Library:
        path = self.folder / f"{name}.so"
        source_path, record, log = (path.with_suffix(suffix) for suffix in (".cu", ".json", ".log"))
        digest = hashlib.sha256(repr((self.compiler, self.headers_digest, source)).encode()).hexdigest()
        saved = json.loads(record.read_text()) if path.exists() and record.exists() else {}
        if saved.get("digest") == digest:
            return Library(path, source, build_seconds=saved["seconds"], reused=True)
        record.unlink(missing_ok=True)
        if not shutil.which(self.compiler[0]):
            return Library(path, source, f"{path} is not up to date, and there is no {self.compiler[0]}")
        source_path.write_text(source)
        start = time.perf_counter()
        done = subprocess.run([*self.compiler, str(source_path), *self.search_path, "-o", str(path)],
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace")
        seconds = time.perf_counter() - start
        log.write_text(done.stdout)
        if done.returncode != 0:
            first_error = next((line for line in done.stdout.splitlines() if "error" in line), "")
            return Library(path, source, f"does not compile; see {log}: {first_error[:300]}")
        record.write_text(json.dumps({"digest": digest, "seconds": seconds}))
        return Library(path, source, build_seconds=seconds)

    def build_all(self, sources: Iterable[tuple[str, str]], jobs: int) -> dict[str, Library]:
        """Starts on each source as it comes, and returns when all are done: a compiler would upset times."""
        builds: dict[str, Future[Library]] = {}
        by_source: dict[str, Future[Library]] = {}
        with ThreadPoolExecutor(jobs) as pool:
            for name, source in sources:
                if source not in by_source:
                    by_source[source] = pool.submit(self.build, name, source)
                builds[name] = by_source[source]
        return {name: build.result() for name, build in builds.items()}
