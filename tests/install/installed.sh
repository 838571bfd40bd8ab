# shellcheck shell=bash
# For tests of the installed product: installs $BUILD_DIR, moves the installation to $prefix, puts it on
# every search path, and enters an empty folder.
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
prefix=$scratch/prefix
libdir=$prefix/$INSTALL_LIBDIR

# DESTDIR keeps even absolute install folders inside the scratch folder.
DESTDIR=$scratch/staged cmake --install "$BUILD_DIR" --prefix /first >/dev/null
mv "$scratch/staged/first" "$prefix"

export PATH=$prefix/bin:$PATH PKG_CONFIG_PATH=$libdir/pkgconfig CMAKE_PREFIX_PATH=$prefix
unset RGC_OPTIONS
mkdir "$scratch/work"
cd "$scratch/work" || exit

fail() {
    printf '%s\n' "$*" >&2
    exit 1
}
