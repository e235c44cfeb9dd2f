#!/bin/sh
# Records what GNU Octave prints for each script here: its output in NAME.out and,
# if it ends in an error, the line and the message in NAME.err. With "long" as
# argument it does that folder instead, which takes Octave about a minute.
set -eu
cd "$(dirname "$0")/${1:-.}"
errors=$(mktemp)
trap 'rm -f "$errors"' EXIT
for script in *.m; do
	name=${script%.m}
	rm -f "$name.err"
	if ! octave --quiet --norc --no-history "$script" >"$name.out" 2>"$errors"; then
		line=$(sed -n 's/^    .* at line \([0-9]*\) column .*/\1/p' "$errors" | head -n 1)
		message=$(sed -n 's/^error: //p' "$errors" | head -n 1 | sed 's/ near line .*//')
		echo "$script:$line: error: $message" >"$name.err"
	fi
done
