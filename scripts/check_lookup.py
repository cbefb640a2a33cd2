#!/usr/bin/env python3
"""Finds the calls in include/fancy that a caller's function could capture by argument-dependent lookup.

Needs clang-query-19 and the CUDA Toolkit; DLPACK names the folder that holds dlpack/dlpack.h, 1.x.
"""

import argparse
import functools
import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

INCLUDE = Path(__file__).resolve().parent.parent / "include"

# A binding's name is the qualifier that reaches what ordinary lookup found.
QUERY = """
set bind-root false
enable output dump
let ours isExpansionInFileMatching("include/fancy/")
let checked unless(hasAncestor(namespaceDecl(hasAnyName(
  "::fancy::detail::complex_lookup", "::fancy::detail::half_lookup"))))
let inFancy hasAncestor(namespaceDecl(hasName("::fancy")))
let detail decl(hasDeclContext(namespaceDecl(hasName("::fancy::detail"))))
let public decl(hasDeclContext(namespaceDecl(hasName("::fancy"))))
let global decl(hasDeclContext(anyOf(translationUnitDecl(), linkageSpecDecl())))
let free functionDecl(unless(cxxMethodDecl()))
let foreign qualType(hasDeclaration(tagDecl(unless(inFancy))))
let holdsForeign qualType(hasCanonicalType(qualType(anyOf(foreign, hasDescendant(foreign)))))
let overForeign qualType(hasDeclaration(
  classTemplateSpecializationDecl(hasAnyTemplateArgument(refersToType(holdsForeign)))))
let exposed qualType(anyOf(
  holdsForeign, hasCanonicalType(qualType(anyOf(overForeign, hasDescendant(overForeign))))))
match callExpr(callee(unresolvedLookupExpr()), unless(cxxOperatorCallExpr()), hasAnyArgument(expr()), ours,
  checked, callee(expr(anyOf(
    unresolvedLookupExpr(hasAnyDeclaration(detail)).bind("detail::"),
    unresolvedLookupExpr(hasAnyDeclaration(public)).bind("fancy::"),
    unresolvedLookupExpr(hasAnyDeclaration(global)).bind("::"),
    expr().bind("unknown")))))
set traversal IgnoreUnlessSpelledInSource
match callExpr(unless(cxxOperatorCallExpr()), unless(userDefinedLiteral()), callee(free), ours,
  callee(functionDecl(inFancy)), hasAnyArgument(hasType(exposed)), checked,
  callee(declRefExpr(unless(has(nestedNameSpecifierLoc())), anyOf(
    declRefExpr(to(detail)).bind("detail::"),
    declRefExpr(to(public)).bind("fancy::"),
    declRefExpr().bind("unknown")))))
"""

# CUDA's 16-bit types bring overloads of its intrinsics, and the caller may include them after fancy.
OVERLOAD_QUERY = """
set traversal AsIs
match functionDecl(free, unless(isTemplateInstantiation()),
  isExpansionInFileMatching("include/fancy/|/cuda_(fp|bf)16[.]h$"), anyOf(
  functionDecl(hasParent(friendDecl())).bind("friend"),
  functionDecl(hasParent(functionTemplateDecl(hasParent(friendDecl())))).bind("friend"),
  functionDecl(detail).bind("detail::"), functionDecl(public).bind("fancy::"), functionDecl().bind("::")))
"""

# Each run must report the marked lines, and no others.
PLANTED = """
struct planted_global {};
namespace fancy::detail {
template <class... Ts> constexpr int planted(Ts...) { return 0; }
template <class T> struct planted_box {};
#define FANCY_PLANTED(name, x) name(x)
template <class T> int planted_body(T x) { return planted(x); }  // reported
template <class T> int planted_macro(T x) { return FANCY_PLANTED(planted, x); }  // reported
template <class T> concept planted_concept = requires(T x) { planted(x); };  // reported
template <class T> requires(planted(T()) == 0) void planted_clause();  // reported
template <class T> using planted_type = decltype(planted(T()));  // reported
template <class T> void planted_default(int = planted(T()));  // reported
template <class T, int = planted(T())> void planted_parameter();  // reported
inline auto planted_lambda = [](auto x) { return planted(x); };  // reported
inline int planted_value(planted_global x) { return planted(x); }  // reported
inline int planted_pointer(const planted_global* x) { return planted(x); }  // reported
inline int planted_argument(planted_box<planted_global> x) { return planted(x); }  // reported
inline int planted_own(planted_box<int> x) { return planted(x, 1); }
inline int planted_resolved(planted_global x) { return detail::planted(x); }
template <class T> int planted_qualified(T x) { return detail::planted(x) + __builtin_clz(x); }
namespace complex_lookup {
template <class T> int planted_exempt(T x) { return planted(x); }
}
}
"""


class Place(NamedTuple):
    file: Path
    line: int
    column: int


class Name(NamedTuple):
    """A function's name, where it is called or declared."""

    places: tuple[Place, ...]  # in the file, then in each macro that it passes through
    text: str
    qualifier: str

    def __str__(self) -> str:
        return f"{os.path.relpath(self.places[0].file)}:{self.places[0].line}: {self.text}"


def configurations(scratch: Path) -> list[list[str]]:
    """Compiler flags that between them take both sides of the headers' conditions."""
    nvcc = shutil.which("nvcc")
    if not nvcc or not shutil.which("clang-query-19"):
        sys.exit("check_lookup: needs nvcc and clang-query-19 (Debian's clang-tools-19)")
    toolkit = Path(nvcc).resolve().parent.parent
    # clang's CUDA prelude includes this header, which CUDA 13 no longer has.
    (scratch / "texture_fetch_functions.h").touch()
    host = ["-std=c++20", "-w", "-fmacro-backtrace-limit=0", f"-I{INCLUDE}"]
    for folder in (toolkit / "include", toolkit / "include/cccl", scratch, os.environ.get("DLPACK")):
        host += ["-isystem", str(folder)] if folder else []
    cuda = ["-xcuda", *host, f"--cuda-path={toolkit}", "--cuda-host-only", "-nocudalib"]
    options = ["-fopenmp", "-DFANCY_NVTX", "-DCUDA_API_PER_THREAD_DEFAULT_STREAM"]
    options += ["-mavx"] if platform.machine() == "x86_64" else []
    # clang's own device pass rejects Thrust's launches, so the host pass stands in for it.
    return [host, cuda + options, [*cuda, "-D__CUDA_ARCH__=900"]]


def search(scratch: Path, flags: list[str]) -> tuple[set[Name], set[Name]]:
    """The exposed calls and the declared functions, in one configuration."""
    command = ["clang-query-19", "-f", str(scratch / "query"), str(scratch / "all.cpp"), "--", *flags]
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode or "error: " in result.stderr:
        reason = result.stderr or result.stdout[-2000:]
        sys.exit(f"{reason}\ncheck_lookup: could not parse the headers with {' '.join(flags)}")
    calls: set[Name] = set()
    functions: set[Name] = set()
    for match in result.stdout.split("\nMatch #")[1:]:
        notes, qualifier, node = re.split(r'^Binding for "(.*)":\n', match, maxsplit=1, flags=re.M)
        node = node.partition("\n")[0]
        found = re.findall(r"^(/.*):(\d+):(\d+): note: ", notes, re.M)
        places = tuple(Place(Path(file), int(line), int(column)) for file, line, column in found)
        if name := re.search(r"(?:\(ADL\) =|^DeclRefExpr .*? Function 0x\w+) '(.+?)'", node):
            if not name[1].startswith(("__builtin_", "__atomic_", "__sync_")):
                calls.add(Name(places, name[1], qualifier))
        elif name := re.match(r"FunctionDecl (?!.* prev 0x).*? (\w+) '", node):
            functions.add(Name(places, name[1], qualifier))
    return calls, functions


@functools.cache
def included_by(header: Path) -> frozenset[str]:
    names = re.findall(r"^#include <(.+)>", header.read_text(), re.M)
    ours = (included_by(INCLUDE / name) for name in names if name.startswith("fancy/"))
    return frozenset(names).union(*ours)


def hidden_from(call: Name, function: Name) -> str | None:
    """Why qualifying the call would lose this overload, if it would."""
    file = function.places[0].file
    if function.qualifier == "friend":
        return "a friend"
    if not file.is_relative_to(INCLUDE):
        lost = call.qualifier == "::" and file.name not in included_by(call.places[0].file)
        return "not included" if lost else None
    if function.qualifier != call.qualifier:
        return "in another namespace"
    if file == call.places[0].file:
        lines = [(name.places[0].line, name.places[-1].line) for name in (function, call)]
        return "declared later" if lines[0] > lines[1] else None
    return None if str(file.relative_to(INCLUDE)) in included_by(call.places[0].file) else "not included"


def spelling(call: Name) -> Place | None:
    """Where the qualifier goes: before the name, or else before the macro's parameter that stands for it."""
    for callee in (re.escape(call.text), r"(?!FANCY_)\w+( *## *\w+)*"):
        for place in call.places:
            text = place.file.read_bytes().split(b"\n")[place.line - 1][place.column - 1 :].decode()
            if place.file.is_relative_to(INCLUDE) and re.match(callee + "[(<]", text):
                return place
    return None


def fix(calls: set[Name], functions: set[Name]) -> list[str]:
    """Qualifies the calls whose meaning that cannot change, and describes the others."""
    sites: defaultdict[Place | None, list[Name]] = defaultdict(list)
    for call in sorted(calls):
        sites[spelling(call)].append(call)
    left: list[str] = []
    edits: dict[Place, str] = {}
    for site, group in sites.items():
        call = group[0]
        lost = {
            f"\n    {function} is {reason}"
            for member in group
            for function in functions
            if function.text == member.text and (reason := hidden_from(member, function))
        }
        if site is None:
            left += [f"{member}: cannot tell where it is spelled" for member in group]
        elif lost:
            left.append(f"{call}: may rely on ADL; lookup finds {call.qualifier}{''.join(sorted(lost))}")
        elif call.qualifier == "unknown" or any(member.qualifier != call.qualifier for member in group):
            left.append(f"{call}: lookup gives no one qualifier for line {site.line}")
        else:
            edits[site] = call.qualifier
    for (file, line, column), qualifier in sorted(edits.items(), reverse=True):
        lines = file.read_bytes().split(b"\n")
        lines[line - 1] = lines[line - 1][: column - 1] + qualifier.encode() + lines[line - 1][column - 1 :]
        file.write_bytes(b"\n".join(lines))
    if edits:
        subprocess.run(["clang-format-19", "-i", *{site.file for site in edits}], check=True)
    print(f"Qualified {len(edits)} calls. The lines below are numbered as before that.")
    return left


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fix", action="store_true", help="qualify the calls; list those that need thought")
    fixing = parser.parse_args().fix
    calls: set[Name] = set()
    functions: set[Name] = set()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        planted = scratch / "include/fancy/planted.hpp"
        planted.parent.mkdir(parents=True)
        planted.write_text(PLANTED)
        marked = {number for number, line in enumerate(PLANTED.split("\n"), 1) if line.endswith("reported")}
        headers = [*sorted(INCLUDE.glob("fancy/*.hpp")), *sorted(INCLUDE.glob("fancy/*/**/*.hpp")), planted]
        headers = [header for header in headers if "torch" not in header.name]  # those need PyTorch
        (scratch / "all.cpp").write_text("".join(f'#include "{header}"\n' for header in headers))
        (scratch / "query").write_text((QUERY + OVERLOAD_QUERY * fixing).replace("\n  ", " "))
        for flags in configurations(scratch):
            found, declared = search(scratch, flags)
            control = {call for call in found if call.places[0].file == planted}
            if wrong := marked ^ {call.places[0].line for call in control}:
                sys.exit(f"check_lookup: misjudged the planted calls on lines {sorted(wrong)}")
            calls |= found - control
            functions |= declared
    faults = fix(calls, functions) if fixing else [f"{call} is called unqualified" for call in sorted(calls)]
    faults = list(dict.fromkeys(faults))
    print(*faults, f"{len(faults)} calls are open to argument-dependent lookup.", sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
