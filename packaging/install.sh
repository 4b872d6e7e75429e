# shellcheck shell=bash
# What Placard needs on Debian and Ubuntu, and how to get it. The `run` scripts source this file.
# Each function does nothing where all is there, and otherwise says what it is about to install.

repository=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
target=$(cd "$repository" && realpath -m "${CARGO_TARGET_DIR:-target}")

say() { printf '==> %s\n' "$*" >&2; }
fail() { printf 'error: %s\n' "$*" >&2; exit 1; }
has() { command -v "$1" >/dev/null; }

# Whether the version $1 is $2 or later.
is_at_least() { printf '%s\n' "$2" "$1" | sort --version-sort --check=quiet; }

as_root() {
  if ((EUID == 0)); then
    "$@"
  else
    has sudo || fail "this needs root, and there is no sudo. As root, run: $*"
    sudo "$@"
  fi
}

install_packages() {
  has apt-get || fail "this script is for Debian and Ubuntu. On another system, see packaging/install.sh for what to install."
  local package missing=()
  for package; do
    [[ $(dpkg-query --show --showformat '${db:Status-Status}' "$package" 2>/dev/null) =~ (^|[^-])installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  say "Installing with apt: ${missing[*]}"
  # One unreachable third-party source fails the update, and need not stop the install.
  as_root apt-get update -qq || say "Not every package list could be updated. Going on with those at hand."
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends -o DPkg::Lock::Timeout=300 "${missing[@]}"
}

# Installs those of the packages that this release of the system has.
install_available_packages() {
  local available
  mapfile -t available < <(apt-cache show --no-all-versions "$@" 2>/dev/null | sed -n 's/^Package: //p')
  install_packages "${available[@]}"
}

# The distributions' Rust is too old, so it comes from rustup. The user's default toolchain and profile stay as they are.
install_rust() {
  local wanted
  wanted=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' "$repository/Cargo.toml")
  is_recent() { has cargo && is_at_least "$(rustc --version 2>/dev/null | cut -d' ' -f2)" "$wanted"; }
  is_recent && return
  PATH=${CARGO_HOME:-$HOME/.cargo}/bin:$PATH
  is_recent && return
  if ! has rustup; then
    install_packages curl ca-certificates
    say "Installing rustup from https://sh.rustup.rs into ${CARGO_HOME:-$HOME/.cargo}"
    curl --proto '=https' --fail --silent --show-error https://sh.rustup.rs | sh -s -- -y --no-modify-path --default-toolchain none
  fi
  if ! rustup toolchain list | grep "^${wanted}[.-]" >/dev/null; then
    say "Installing Rust $wanted with rustup"
    rustup toolchain install "$wanted" --profile minimal --no-self-update
  fi
  export RUSTUP_TOOLCHAIN=$wanted
}

install_for_server() {
  install_packages build-essential pkg-config libclang-dev libasound2-dev lib{avcodec,avformat,avutil,swresample,swscale}-dev \
    ffmpeg libheif-examples fonts-noto-cjk
  # Releases after Debian 12 ship libheif's codecs apart from it.
  install_available_packages libheif-plugin-{libde265,dav1d}
  install_rust
}

install_for_player() {
  install_packages libx11-6 libx11-xcb1 libxcursor1 libxi6 libxkbcommon-x11-0 libwayland-client0 ca-certificates \
    libvulkan1 mesa-vulkan-drivers libegl1 libgl1-mesa-dri libgles2
}

install_node() {
  has node || install_packages nodejs
  has npm || install_packages npm
  is_at_least "$(node --version)" v18.19 || fail "Node $(node --version) is too old. Put 18.19 or later on PATH."
  install_node_packages "$repository"
}

# The locked packages of the folder $1. Further arguments go to `npm ci`.
install_node_packages() {
  npm --prefix "$1" ls &>/dev/null && return
  say "Installing the packages of $1/package.json into its node_modules"
  npm --prefix "$1" ci --no-audit --no-fund "${@:2}"
}

# The MCP project's checkers need Node 22. An older system gets one for them alone, which MCP_NODE names.
install_mcp_checkers() {
  local version=24.16.0 own=$target/node
  if [[ -z ${MCP_NODE:-} ]] && is_at_least "$(node --version)" v22.19; then
    MCP_NODE=$(command -v node)
  fi
  if [[ ! -x ${MCP_NODE:=$own/bin/node} ]]; then
    [[ $MCP_NODE == "$own/bin/node" ]] || fail "MCP_NODE names $MCP_NODE, which is no program."
    has micromamba || fail "the tests in tests/mcp need Node 22.19 or later. Put it on PATH, name it in MCP_NODE, or install micromamba."
    say "Installing Node $version from conda-forge into $own"
    micromamba create --yes --quiet --prefix "$own" --override-channels --channel conda-forge "nodejs=$version"
  fi
  export MCP_NODE
  PATH=$(dirname "$MCP_NODE"):$PATH install_node_packages "$repository/tests/mcp/clients" --ignore-scripts
}

# Ubuntu's Chromium is a snap, which cannot see /tmp and does not run in a container. There, Playwright's build stands in.
install_chromium() {
  [[ ${CHROMIUM:-} ]] && return
  if ! grep -Eq '^ID(_LIKE)?=.*ubuntu' /etc/os-release; then
    install_packages chromium
    return
  fi
  CHROMIUM=$(cd "$repository" && node --print 'require("playwright-core").chromium.executablePath()')
  export CHROMIUM
  if [[ ! -x $CHROMIUM ]]; then
    say "Installing Playwright's Chromium as $CHROMIUM, and its libraries with apt. Set CHROMIUM to use another."
    "$repository/node_modules/.bin/playwright-core" install --with-deps --no-shell chromium
  fi
}

# Both programs, and the means to run them and a browser on a virtual screen.
install_for_screens() {
  install_for_server
  install_for_player
  install_packages xvfb
  install_node
  install_chromium
}

install_for_tests() {
  install_for_screens
  install_mcp_checkers
  install_packages curl procps libfaketime openssl xdotool zbar-tools imagemagick libgs-common libimage-exiftool-perl qpdf woff2 libreoffice-{impress,writer}
  install_available_packages libheif-plugin-{x265,aomenc}
}

# Builds both programs, and names their folder in PLACARD_BIN_DIR. If that is set already, its programs are used.
build_release() {
  [[ ${PLACARD_BIN_DIR:-} ]] && return
  say "Building Placard. The first build takes about a quarter of an hour on two cores."
  (cd "$repository" && cargo build --release --locked --workspace --bins)
  export PLACARD_BIN_DIR=$target/release
}
