#!/usr/bin/env bash
# Checks one page of the manual against the installed product. Its links must lead somewhere, and its fenced
# blocks are taken in order, in one folder:
#
#   c       is saved as example.c, compiled and run
#   cmake   is saved as CMakeLists.txt
#   sh      is run, but for lines that call the checkout's scripts: those would build and test once more
page=$(realpath "$1")
# shellcheck source=tests/install/installed.sh
source "$(dirname "$(realpath "$0")")/../install/installed.sh"
export LD_LIBRARY_PATH=$libdir

check_c() {
    cp "$1" example.c
    # shellcheck disable=SC2046 # several arguments
    "$CC" -O2 -Wall -Wextra -Werror example.c -o example $(pkg-config --cflags --libs rgc) && ./example
}

check_cmake() {
    cp "$1" CMakeLists.txt
}

check_sh() {
    local call='^(\./)?(scripts|\.ci)/[^ ]+' script
    while read -r script; do
        [[ -x $SOURCE_DIR/$script ]] || fail "$page: there is no $script"
    done < <(grep -oE "$call" "$1")
    bash -euxo pipefail <(grep -vE "$call" "$1")
}

check_links() {
    local target
    while read -r target; do
        [[ $target == *://* || -e $(dirname "$page")/$target ]] || fail "$page: $target does not exist"
    done < <(grep -oP '\]\(\K[^)#]+' "$scratch/prose")
}

# Each block goes to a file named LINE.LANGUAGE.
mkdir "$scratch/blocks"
awk -v scratch="$scratch" '
    /^ *```/ { block = block ? "" : sprintf("%s/blocks/%05d.%s", scratch, NR, substr($1, 4)); next }
    { print > (block ? block : scratch "/prose") }
    END { exit block != "" }' "$page" || fail "$page: a block is not closed"

check_links
shopt -s nullglob
for block in "$scratch"/blocks/*; do
    IFS=. read -r line language <<<"${block##*/}"
    case $language in
    c | cmake | sh) "check_$language" "$block" </dev/null || fail "$page:$((10#$line)): this block failed" ;;
    bash | shell) fail "$page:$((10#$line)): mark the block sh, so that it is run" ;;
    esac
done
