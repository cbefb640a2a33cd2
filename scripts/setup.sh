# Sourced by the other scripts, in the repository's root. Fetches the tools that the machine lacks into
# build/setup, without root, through its own package clients.
setup=$PWD/build/setup

# missing <what> <Debian's package>
missing() {
  echo "${0##*/}: $1 is needed and could not be fetched (see build/setup/*.log). Install it; Debian's is $2." >&2
  exit 1
}

# from_<source> <folder> <package>
from_pip() { python3 -m pip install --only-binary :all: --target "$1" "$2"; }

from_conda() {
  local client
  client=$(type -P micromamba mamba conda | head -n 1)
  [[ -n $client ]] || { echo "no micromamba, mamba or conda" && return 1; }
  CONDA_PKGS_DIRS=$setup/conda MAMBA_ROOT_PREFIX=$setup/conda \
    "$client" create --yes --prefix "$1" --override-channels --channel conda-forge "$2"
}

# The lists are private, since the machine's may be stale or absent and only root can update them.
from_apt() {
  local apt=$setup/apt package
  local options=(-o "Dir::State::Lists=$apt/lists" -o "Dir::Cache=$apt" -o Debug::NoLocking=true)
  rm -rf "$apt/archives"
  mkdir -p "$1" "$apt"/{lists,archives}/partial
  apt-get "${options[@]}" update || true # One broken source does not spoil the others.
  apt-get "${options[@]}" install --yes --download-only --reinstall --no-install-recommends "$2" || return
  for package in "$apt"/archives/*.deb; do dpkg -x "$package" "$1" || return; done
}

# Puts a fetched tool on the PATH. Debian's may have brought libraries.
use() {
  local folder
  for folder in "$setup/$1"/{usr/bin,bin,"$1"/data/bin}; do
    if [[ -x $folder/$1 ]]; then PATH=$folder:$PATH; fi
  done
  for folder in "$setup/$1"/usr/lib/*-linux-*; do
    if [[ -d $folder ]]; then export LD_LIBRARY_PATH=$folder${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}; fi
  done
}

# provide <tool> <source>:<package>...: tries each source until has_<tool> succeeds.
# Scripts that run side by side take turns, even to look: a tool that is half fetched may pass its check.
provide() {
  local tool=$1 source
  shift
  flock 9
  use "$tool"
  if "has_$tool" &>/dev/null; then return; fi
  echo "Fetching $tool into build/setup"
  mkdir -p "$setup"
  for source; do
    rm -rf "${setup:?}/$tool"
    "from_${source%%:*}" "$setup/$tool" "${source#*:}" && use "$tool" && "has_$tool" && return
  done &>"$setup/$tool.log"
  rm -rf "${setup:?}/$tool"
  return 1
} 9<"${BASH_SOURCE[0]}"

# compiles <source text> <flags>...
compiles() {
  # Unquoted, since CXX may hold a launcher or flags.
  ${CXX:-$(type -P c++ g++ clang++ | head -n 1)} -std=c++20 -fsyntax-only -x c++ "${@:2}" - <<<"$1" &>/dev/null
}

has_cmake() { [[ $(cmake --version) =~ ([0-9]+)\.([0-9]+) ]] && ((BASH_REMATCH[1] * 100 + BASH_REMATCH[2] >= 325)); }

has_ninja() { ninja --version; }

has_doctest() {
  compiles $'#include <doctest/doctest.h>\nstatic_assert(DOCTEST_VERSION >= 20409);' "${doctest_flags[@]}"
}

# set_up_build <cmake arguments>...
set_up_build() {
  # A compiler that is named to CMake is CMake's to judge.
  if [[ ! "$* ${CMAKE_TOOLCHAIN_FILE:+toolchain}" =~ CMAKE_CXX_COMPILER[:=]|TOOLCHAIN|toolchain ]] &&
    ! compiles $'#include <concepts>\nstatic_assert(std::integral<int>);'; then
    echo "${0##*/}: no C++20 compiler was found. Install g++ 12 or later, or name a compiler in CXX." >&2
    exit 1
  fi
  provide cmake 'pip:cmake>=3.25' 'conda:cmake>=3.25' apt:cmake || missing "CMake 3.25 or later" cmake
  [[ -n $(type -P make gmake) ]] || export CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}
  if [[ "${CMAKE_GENERATOR:-} $*" == *Ninja* ]]; then
    provide ninja pip:ninja conda:ninja apt:ninja-build || missing Ninja ninja-build
  fi
}

# set_up_doctest <cmake arguments>...: shows the header to CMake, and sets doctest_flags for a plain compiler.
set_up_doctest() {
  local argument prefix prefixes=$setup/doctest:$setup/doctest/usr:${CMAKE_PREFIX_PATH:-}
  for argument; do
    case $argument in
      -Ddoctest_* | -DDOCTEST_INCLUDE_DIR* | -DFETCHCONTENT_SOURCE_DIR_DOCTEST*) return ;;
      -DCMAKE_PREFIX_PATH*) prefixes+=:${argument#*=} ;;
    esac
  done
  doctest_flags=()
  while read -r -d : prefix; do
    if [[ -n $prefix ]]; then doctest_flags+=(-isystem "$prefix/include"); fi
  done <<<"${prefixes//;/:}:"
  export CMAKE_INCLUDE_PATH=$setup/doctest/include:$setup/doctest/usr/include${CMAKE_INCLUDE_PATH:+:$CMAKE_INCLUDE_PATH}
  provide doctest apt:doctest-dev 'conda:doctest>=2.4.9'
}
