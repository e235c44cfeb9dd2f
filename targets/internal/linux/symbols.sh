#!/bin/sh
# Lists the names that the GNU C library defines on both CPUs. It needs an amd64 Debian
# with libc6-dev-arm64-cross.
set -eu
export LC_ALL=C
for library in libc libm; do
  for dir in /lib/x86_64-linux-gnu /usr/aarch64-linux-gnu/lib; do
    nm -D --defined-only "$dir/$library.so.6" | awk -F '[ @]' '/@@GLIBC_2/ { print $3 }' | sort -u
  done | sort | uniq -d | fmt -w 120 | sed 's/.*/ & /' >"$library.txt"
done
