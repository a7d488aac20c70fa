# Sourced from the checkout's top: two ways to install a program, and the PATH that finds it.
export PATH="$PATH:$PWD/.tools/programs/bin"

from_conda() {
  folder=$1
  shift
  command -v micromamba >/dev/null || return 1
  micromamba create -q -y -p "$PWD/.tools/$folder" --override-channels -c conda-forge "$@" >&2
}

from_debian() {
  command -v apt-get >/dev/null || return 1
  as_root=$([ "$(id -u)" = 0 ] || echo sudo)
  $as_root apt-get update -qq >&2 && $as_root apt-get install -y -qq --no-install-recommends "$@" >&2
}
