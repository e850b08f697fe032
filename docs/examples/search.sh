#!/usr/bin/env bash
# Finds the sample town's pools, and prints them as CSV. Needs curl and jq.
set -euo pipefail
server=${GEOLOUPE_URL:-http://localhost:3000}
api() { curl --silent --show-error --fail-with-body --header "authorization: Bearer ${GEOLOUPE_TOKEN:-}" "$@"; }

id=$(api "$server/api/searches" --header 'content-type: application/json' \
  --data '{"query": "find pools", "source": "sample"}' | jq -r .id)
api "$server/api/searches/$id?wait=600" | jq -r .summary >&2
api "$server/api/searches/$id/export?format=csv"
