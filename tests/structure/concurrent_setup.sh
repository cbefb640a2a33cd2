#!/usr/bin/env bash
# Scripts that start together share build/setup. A tool must be fetched once, and be whole when each goes on.
set -euo pipefail
scripts=$(realpath "$(dirname "$0")/../../scripts")
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
cd "$scratch"
source "$scripts/setup.sh"

# Like CMake, it passes its check before all its files are there.
has_tool() { [[ -e $setup/tool/program ]]; }
from_slow_source() {
  echo "$2" >>fetches
  mkdir "$1" && touch "$1/program" && sleep 1 && touch "$1/modules"
}

# start <seconds to wait first>
start() {
  sleep "$1"
  provide tool slow_source:tool || { echo "the tool was not provided" && return 1; }
  [[ -e $setup/tool/modules ]] || { echo "a script went on with half a tool" && return 1; }
}

started=()
for delay in 0 0 0.5; do
  start $delay &
  started+=($!)
done
status=0
for script in "${started[@]}"; do wait "$script" || status=1; done
[[ $(<fetches) == tool ]] || { echo "the tool was fetched $(wc -l <fetches) times" && status=1; }
exit $status
