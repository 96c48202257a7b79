#!/bin/sh
# Builds Hornbill and inspects a capture, or else a sample, with the starter rules.
set -eu

usage='usage: ./quickstart.sh [CAPTURE]'
most_shown=40

[ $# -le 1 ] || { echo "$usage" >&2; exit 2; }
capture=${1:-}
case $capture in
    -h | --help) echo "$usage"; exit 0 ;;
    '' | -) ;;
    *)
        [ -r "$capture" ] || { echo "quickstart.sh: cannot read $capture" >&2; exit 1; }
        [ "${capture#/}" != "$capture" ] || capture=$PWD/$capture
        ;;
esac

cd "$(dirname "$(readlink -f "$0")")"
qa/install-packages build
[ -x build/hornbill ] || echo "Building Hornbill. The first time, this takes a few minutes."
qa/build --enable-lto hornbill </dev/null

logs=$PWD/out/quickstart
mkdir -p "$logs"
# Hornbill appends to its logs, and only this run's alerts are wanted.
rm -f "$logs/eve.json" "$logs/fast.log" "$logs/stats.log"
if [ -z "$capture" ]; then
    capture=$logs/sample.pcap
    qa/make-sample "$capture"
fi

printf '\nInspecting %s with rules/*.rules\n' "$capture"
build/hornbill -S 'rules/*.rules' -r "$capture" -l "$logs"

echo
alerts=$(wc -l <"$logs/fast.log")
head -n "$most_shown" "$logs/fast.log"
[ "$alerts" -gt 0 ] || echo "No rule matched."
[ "$alerts" -le "$most_shown" ] || echo "... and $((alerts - most_shown)) more."
cat <<TEXT

The logs are in $logs:
  fast.log    a line for each alert
  eve.json    alerts, flows and protocol records, as JSON
  stats.log   counters
TEXT
