# shellcheck shell=bash
# Finds or installs what ./dev needs. A tool on PATH is used when its version is right; any other
# goes into .tools/, ready-built from conda-forge where micromamba exists.

WASM=wasm32-unknown-unknown
TRUNK_VERSION=0.21.14
BINARYEN_VERSION=121
CONDA_RUST_VERSION=1.96.0
TOOLS=$PWD/.tools
export PATH=$TOOLS/bin:$TOOLS/trunk/bin:$TOOLS/binaryen/bin:$TOOLS/node_modules/.bin:$TOOLS/rust/bin:$PATH
# Trunk takes only "true" or "false" here, while the convention is any value.
[[ -z ${NO_COLOR:-} ]] || export NO_COLOR=true

have() { command -v "$1" >/dev/null; }

fail() {
  echo "dev: $*" >&2
  exit 1
}

# Installs conda-forge packages into the folder .tools/$1.
from_conda() {
  have micromamba && micromamba create --yes --quiet --prefix "$TOOLS/$1" --channel conda-forge "${@:2}" && hash -r
}

from_cargo() {
  echo "dev: building $1, which takes a few minutes, once" >&2
  cargo install --locked --force --root "$TOOLS" "$1"
  hash -r
}

need_wasm_target() {
  have cargo || fail "Rust is missing. Install it with rustup: https://rustup.rs"
  [[ -d $(rustc --print target-libdir --target "$WASM") ]] ||
    rustup target add "$WASM" ||
    from_conda rust "rust=$CONDA_RUST_VERSION" "rust-std-$WASM=$CONDA_RUST_VERSION" ||
    fail "Rust's $WASM target could not be installed."
}

need_node_modules() {
  have npm || fail "Node 20.19 or later is missing: https://nodejs.org"
  [[ node_modules/.package-lock.json -nt package-lock.json ]] || npm ci --no-audit --no-fund
}

need_page_tools() {
  need_wasm_target
  need_node_modules
  [[ $(trunk --version 2>/dev/null) == "trunk $TRUNK_VERSION" ]] ||
    from_conda trunk "trunk=$TRUNK_VERSION" ||
    from_cargo "trunk@$TRUNK_VERSION"
  # The tool must be of the same version as the library.
  local bindgen
  bindgen=$(sed -n '/^name = "wasm-bindgen"$/{n;s/version = "\(.*\)"/\1/p;}' Cargo.lock)
  [[ $(wasm-bindgen --version 2>/dev/null) == "wasm-bindgen $bindgen"* ]] || from_cargo "wasm-bindgen-cli@$bindgen"
}

need_wasm_opt() {
  [[ $(wasm-opt --version 2>/dev/null | awk '{ print $3 }') -ge $BINARYEN_VERSION ]] ||
    from_conda binaryen "binaryen=$BINARYEN_VERSION" ||
    npm install --no-audit --no-fund --prefix "$TOOLS" "binaryen@$BINARYEN_VERSION"
}

need_linters() {
  { cargo fmt --version && cargo clippy --version; } >/dev/null 2>&1 || rustup component add rustfmt clippy
}

find_chromium() {
  export CHROMIUM=${CHROMIUM:-$(command -v chromium || command -v google-chrome || command -v chromium-browser || true)}
  [[ -n $CHROMIUM ]]
}

# Installs Debian packages where that is allowed, and otherwise says how to. $1 is a further hint.
from_apt() {
  (($# > 1)) || return 0
  if ((EUID != 0)) || ! have apt-get; then
    fail "The tests need: ${*:2}. On Debian, run: sudo apt-get install ${*:2}
$1"
  fi
  apt-get update
  DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends "${@:2}"
}

# The browser tests need Chromium, and native drawing needs a Vulkan driver, which Mesa has in software.
need_test_packages() {
  local packages=()
  find_chromium || packages+=(chromium)
  if [[ $(uname) == Linux ]] && ! compgen -G '/usr/share/vulkan/icd.d/*.json' >/dev/null; then
    packages+=(mesa-vulkan-drivers libvulkan1)
  fi
  from_apt "A Chromium or Chrome that is not on PATH can be named in the variable CHROMIUM." ${packages[@]+"${packages[@]}"}
  find_chromium
}

# On Linux, Firefox draws on a display of Xvfb, through Mesa's OpenGL.
need_firefox() {
  local packages=()
  FIREFOX=${FIREFOX:-$(command -v firefox-esr || command -v firefox || true)}
  [[ -n $FIREFOX ]] || packages+=(firefox-esr)
  if [[ $(uname) == Linux ]]; then
    have Xvfb || packages+=(xvfb)
    [[ $(PATH=$PATH:/sbin ldconfig -p) == *libEGL.so.1* ]] || packages+=(libegl1)
    ((${#packages[@]} == 0)) || packages+=(libgl1 libgl1-mesa-dri libpci3)
  fi
  from_apt "A Firefox that is not on PATH can be named in the variable FIREFOX." ${packages[@]+"${packages[@]}"}
  export FIREFOX=${FIREFOX:-$(command -v firefox-esr)}
}
