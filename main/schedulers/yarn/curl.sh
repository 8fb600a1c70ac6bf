# shellcheck shell=sh disable=SC2154
set -f
for url in $urls; do
  section "$url" curl --silent --show-error --include --globoff --negotiate --user : --connect-timeout 10 \
    --max-time 60 --header 'Accept: application/json' --url "$url"
done
