#!/usr/bin/env bash
# Run by `scripts/test --live`. SmolVLM-256M is too small to be of use, so this proves only that a
# real server accepts our request, and that a useless answer ends as a clear failure.
set -euo pipefail
venv=$1 geoloupe=$2
port=${GEOLOUPE_LIVE_PORT:-8765}
scratch=$(mktemp -d)

# Most CPUs have no bfloat16, and take many minutes to emulate it.
"$venv/bin/transformers" serve --host 127.0.0.1 --port "$port" --dtype float32 >"$scratch/server.log" 2>&1 &
server=$!
trap 'kill "$server"; rm -rf "$scratch"' EXIT
until (: <"/dev/tcp/127.0.0.1/$port") 2>/dev/null; do
  kill -0 "$server" || { cat "$scratch/server.log"; exit 1; }
  sleep 1
done

status=0
"$geoloupe" search "find solar panels" --imagery sample --analyst vision --offline --data-dir "$scratch" \
  --model HuggingFaceTB/SmolVLM-256M-Instruct --base-url "http://127.0.0.1:$port/v1" \
  --image-side 512 --model-timeout 900 >"$scratch/result.json" || status=$?
grep '"search"' "$scratch/result.json"

if [ "$status" = 1 ] && grep -Eq 'not the JSON that was asked for|token limit|repeating itself' "$scratch/result.json"; then
  echo "The request was accepted, and the useless answer ended as a failure."
else
  tail -n 30 "$scratch/server.log"
  echo "error: expected the model to answer, and the search to fail on that answer" >&2
  exit 1
fi
