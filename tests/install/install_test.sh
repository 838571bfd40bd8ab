#!/usr/bin/env bash
# Uses rgc in each way that it can be installed. The argument names the test to run.
here=$(dirname "$(realpath "$0")")
# shellcheck source=tests/install/installed.sh
source "$here/installed.sh"

# build_host PKG_CONFIG_ARGUMENTS COMPILER...
build_host() {
    local flags
    # shellcheck disable=SC2086 # several arguments
    flags=$(pkg-config --cflags --libs $1)
    # shellcheck disable=SC2086
    "${@:2}" "$here/host.c" -o host $flags
}

needs_shared_rgc() {
    [[ $(readelf -d "$1") == *"[librgc.so.$VERSION]"* ]]
}

test_pkg_config_links_the_shared_library_by_its_soname() {
    [[ $(pkg-config --modversion rgc) == "$VERSION" ]] || fail "rgc.pc has another version"
    build_host rgc "$CC"
    needs_shared_rgc host || fail "the host does not need librgc.so.$VERSION"
    LD_LIBRARY_PATH=$libdir ./host
}

test_pkg_config_links_the_static_library() {
    build_host rgc-static "$CC"
    ! needs_shared_rgc host || fail "the host needs the shared library"
    ./host
    build_host "--static rgc" "$CC" -static
    ./host
}

test_find_package_gives_both_libraries() {
    cmake -S "$here/finding" -B .
    cmake --build .
    needs_shared_rgc shared_host || fail "rgc::rgc is not the shared library"
    ! needs_shared_rgc static_host || fail "rgc::static is not the static library"
    ./shared_host
    ./static_host
}

test_headers_compile_without_warnings_as_c11_and_cxx17() {
    local strict=(-O2 -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wundef -Werror) checked
    for checked in -URGC_CHECKED -DRGC_CHECKED; do
        build_host rgc-static "$CC" -std=c11 "${strict[@]}" "$checked"
        ./host
        build_host rgc-static "$CXX" -x c++ -std=c++17 "${strict[@]}" "$checked"
        ./host
    done
}

test_headers_of_another_version_are_refused() {
    sed -i 's/^#define RGC_VERSION .*/#define RGC_VERSION "99.0.0"/' "$prefix/include/rgc/core.h"
    build_host rgc-static "$CC"
    ! ./host >message || fail "the heap was made"
    [[ $(<message) == *99.0.0* && $(<message) == *"$VERSION"* ]] || fail "not both versions in: $(<message)"
}

test_libraries_export_every_public_function_and_only_rgc_names() {
    nm --dynamic --defined-only --format=just-symbols "$libdir/librgc.so" | sort >exported
    nm --extern-only --defined-only --format=just-symbols "$libdir/librgc.a" | sort | diff exported -
    ! grep -v '^rgc_' exported || fail "those are exported"
    "$SOURCE_DIR/scripts/unnamed-functions" exported || fail "those are not exported"
}

# The rest are slow, or need git and Debian's packaging tools.

packaging_fetch_content_builds_only_the_library_and_leaves_the_parent_alone() {
    cmake -S "$here/fetching" -B . -G Ninja -DCMAKE_EXPORT_COMPILE_COMMANDS=ON \
        -DURL="file://$SOURCE_DIR" -DCOMMIT="$(git -C "$SOURCE_DIR" rev-parse HEAD)"
    cmake --build .
    ./host
    grep -qx 'CMAKE_BUILD_TYPE:STRING=' CMakeCache.txt || fail "the parent got a build type"
    grep '"command".*/host\.c' compile_commands.json >host_command
    ! grep -E -- ' -(O|W|D|std=|fPIC|fvisibility)' host_command || fail "the parent got our flags"
    ! grep '"command"' compile_commands.json | grep -vE 'rgc_objects|/host\.c' || fail "more was built"
    cmake --install . --prefix installed
    [[ ! -e installed ]] || fail "the parent installs rgc unasked"
}

"$1"
