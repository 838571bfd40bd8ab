#!/usr/bin/env bash
# Usage: limits_test.sh SCHEME...
# Bad input, deep recursion and a full heap end in one line that names the place and the cause.
set -euo pipefail
scheme=("$@")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# expect STATUS PATTERN SOURCE: the pattern must match all that the program prints.
expect() {
    local status=0 output
    printf '%b' "$3" >a.scm
    output=$("${scheme[@]}" a.scm 2>&1) || status=$?
    # shellcheck disable=SC2053 # a pattern
    [[ $status == "$1" && $output == $2 ]] && return
    echo "${RGC_OPTIONS-} ${3:0:200}: expected status $1 and '$2', but got $status and '$output'"
    exit 1
}

expect 0 '' ''
expect 0 '(1 two #t)' '\xef\xbb\xbf; saved on Windows\r\n(display\r\n (list 1 "two" #t))\r\n'
expect 1 'a.scm: it holds a NUL byte*' '(\0)\0'
expect 1 'a.scm:2: this list is not closed' '1\n(display\n (+ 1 2)'
expect 1 'a.scm:3: unexpected )' '1\r\n\r\n)'
expect 1 'a.scm:2: this string is not closed' '\n"one\ntwo'
expect 1 'a.scm:1: 1.5 is not an integer of 62 bits' '1.5'
expect 1 'a.scm:1: only one form may follow a dot' "'(1 . 2 3)"
expect 1 'a.scm:1: the text ends where a form should follow' "'"
expect 1 'a.scm:1: nested more than 1000 deep' "$(printf '(%.0s' {1..2000})"
expect 1 'a.scm:2: malformed if' '(define (f)\n (if))'
expect 1 'a.scm:1: malformed binding' '(let (x) x)'
expect 1 'a.scm:1: expected a name, but got 1' '(lambda (1) 1)'
expect 1 'a.scm:2: g is not defined' '(define (f)\n (g))\n(f)'
expect 1 'a.scm:2: expected a pair, but got 5' '\n(length 5)'
expect 1 'a.scm:2: in a thread' '(join (spawn (lambda ()\n (error "in a thread"))))'
expect 1 'a.scm:1: *does not hold the monitor*' '(unlock! (list 1))'
expect 1 'a.scm:1: expected an integer, but got (1 1 1 *' '(define l (list 1)) (set-cdr! l l) (- l)'
expect 0 'nested more than 1000 deep' '(define (f) (let ((e (catch-error f))) (when e (display e)))) (f)'

RGC_OPTIONS=heap=128m expect 1 'a.scm:2: stack overflow' '(define (f)\n (list 1 2 3 4 5 6 7 8 (f)))\n(f)'
hoard='(define (hoard l)\n (hoard (cons (make-vector 9) l)))\n'
for collector in g1 serial parallel cms; do
    export RGC_OPTIONS="collector=$collector heap=4m"
    expect 1 'a.scm:2: out of memory*' "$hoard(hoard 0)"
    expect 0 'out of memory*1000' "$hoard(display (catch-error (lambda () (hoard 0)))) (display (length (iota 1000)))"
done
# More calls in tail position than the stack or the heap could hold.
expect 0 'done' "(define (f n) (cond ((= n 0) 'done) (else (let ((m (- n 1))) (and m (f m)))))) (display (f 2200000))"
