# shellcheck shell=bash
# Sourced from the repository's root. Gets what a fresh machine lacks, or says what to install.

TOOLS="$PWD/target/tools"
# Debian puts nats-server here.
PATH="$PATH:/usr/sbin"

fail() {
  echo "error: $*" >&2
  exit 1
}

has() { command -v "$1" >/dev/null 2>&1; }

# rustc names the folder whether or not the target is installed.
has_wasm() { has rustc && [ -d "$(rustc --print target-libdir --target wasm32-unknown-unknown 2>/dev/null)" ]; }

# Puts conda-forge packages on the PATH, in a folder of their own: from_conda NAME PACKAGE...
from_conda() {
  local prefix="$TOOLS/$1" conda
  shift
  if [ ! -e "$prefix/.complete" ]; then
    conda=$(command -v micromamba || command -v mamba || command -v conda) || return 1
    "$conda" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@" >&2 || return 1
    touch "$prefix/.complete"
  fi
  PATH="$prefix/bin:$PATH"
}

# Only where no password is needed, as in a container.
from_apt() {
  has apt-get && [ "$(id -u)" = 0 ] || return 1
  apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends "$@" >/dev/null
}

need_rust() {
  has_wasm && return
  if [ ! -e "$TOOLS/rust/.complete" ] && has rustup; then
    rustup target add wasm32-unknown-unknown >&2 && has_wasm && return
  fi
  from_conda rust 'rust=1.96' 'rust-std-wasm32-unknown-unknown=1.96' c-compiler && has_wasm && return
  fail "geoloupe needs Rust 1.95 or later with its wasm target, and a C compiler. Install Rust from" \
    "https://rustup.rs, then run: rustup target add wasm32-unknown-unknown"
}
