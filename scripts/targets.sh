# What the scripts for packages and for other systems share: installing tools, and building for each system.
# They work on Debian for x86-64 or ARM, from the top of the checkout. PROFILE=dev builds without optimisation.

profile=${PROFILE:-release}
target=$(realpath --canonicalize-missing "${CARGO_TARGET_DIR:-target}")
tools=$target/cross-tools
host=$(uname --machine)-unknown-linux-gnu

# The Rust that conda-forge supplies, where rustup cannot add a target.
conda_rust=1.94.0

# Zig's linker has stubs of old glibcs and of macOS's C library, so no SDK is needed.
zig=(ziglang==0.14.1 cargo-zigbuild==0.20.1)
glibc=2.28
export MACOSX_DEPLOYMENT_TARGET=11.0

# What is shipped.
packages=(--package=abreast-{cli,audit,opencl,shaderc})

# The folder of a target's programs.
built() {
    echo "$target/$1/${profile/#dev/debug}"
}

install_debian() {
    local package missing=() as_root=()
    for package in "$@"; do
        [ "$(dpkg-query --show --showformat '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    [ "$(id -u)" -eq 0 ] || as_root=(sudo)
    "${as_root[@]}" apt-get update --quiet
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install --quiet --yes --no-install-recommends "${missing[@]}"
}

install_python() {
    install_debian python3-venv
    [ -x "$tools/python/bin/pip" ] || python3 -m venv "$tools/python"
    "$tools/python/bin/pip" install --quiet --disable-pip-version-check "$@"
}

# cargo_for TRIPLE ARGUMENTS...: `cargo build` for a target, with whatever that takes. `action=rustc` makes it `cargo rustc`.
cargo_for() (
    triple=$1
    shift
    options=(--locked --profile "$profile" "$@")
    if [ ! -d "$(rustc --print target-libdir --target "$triple")" ] && ! rustup --quiet target add "$triple" 2>/dev/null; then
        [ -x "$tools/rust/bin/cargo" ] || micromamba create --quiet --yes --prefix "$tools/rust" --channel conda-forge \
            {rust,rust-src,rust-std-{aarch64-{unknown-linux-gnu,apple-darwin},wasm32-unknown-unknown}}"=$conda_rust"
        PATH=$tools/rust/bin:$PATH
        export "CARGO_TARGET_$(tr a-z- A-Z_ <<<"$host")_LINKER=cc"
        if [ ! -d "$(rustc --print target-libdir --target "$triple")" ]; then
            export RUSTC_BOOTSTRAP=1
            options+=(-Zbuild-std)
        fi
    fi
    export CARGO_PROFILE_RELEASE_STRIP=symbols
    case $triple in
    *-linux-gnu | *-apple-darwin)
        install_python "${zig[@]}"
        PATH=$tools/python/bin:$PATH
        cargo-zigbuild "${action:-build}" --target "${triple/%linux-gnu/linux-gnu.$glibc}" "${options[@]}"
        ;;
    *)
        [[ $triple != *-windows-gnu ]] || install_debian gcc-mingw-w64-x86-64-win32
        cargo "${action:-build}" --target "$triple" "${options[@]}"
        ;;
    esac
)

# run_for TRIPLE PROGRAM...: runs a Linux program, under qemu if it is for the other architecture.
run_for() {
    local machine=${1%%-*}
    if [ "$1" = "$host" ]; then
        "${@:2}"
    else
        install_debian qemu-user "libc6-$(debian_architecture "$1")-cross" >&2
        "qemu-$machine" -L "/usr/$machine-linux-gnu" "${@:2}"
    fi
}

debian_architecture() {
    [[ $1 = x86_64-* ]] && echo amd64 || echo arm64
}

# The newest version of glibc that some programs need.
needed_glibc() {
    readelf --version-info "$@" | sed -n 's/.*Name: GLIBC_\([0-9.]*\) .*/\1/p' | sort --version-sort | tail -1
}

# self_check FILTER COMMAND...: runs the self-checking kernels whose trials have FILTER in their names through another
# system's `abreast`.
self_check() {
    ABREAST_COMMAND=$(printf '%s\n' "${@:2}") cargo test --locked --package abreast-cli --test main -- --quiet --skip SPIR-V "$1"
}
