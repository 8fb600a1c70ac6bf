#!/bin/bash
# Installs what the tests need, and starts none of the services that come with it. Run it as root.
# With --check, it only says what is missing.
set -euo pipefail

missing=()
read -rd "" -a wanted < <(sed "s/#.*//" "$(dirname "$0")/debian-packages.txt") || true
for package in "${wanted[@]}"; do
  [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
done
((${#missing[@]} > 0)) || exit 0

if [[ ${1-} == --check ]]; then
  echo "The tests need Debian packages that this machine lacks: ${missing[*]}" >&2
  echo "Install them with: sudo scripts/setup/install-debian-packages.sh" >&2
  exit 1
fi

# Package scripts ask this file before they start a service, and 101 means no.
policy=/usr/sbin/policy-rc.d
if [[ -e $policy ]]; then
  mv "$policy" "$policy.kept"
  trap 'mv "$policy.kept" "$policy"' EXIT
else
  trap 'rm "$policy"' EXIT
fi
printf '#!/bin/sh\nexit 101\n' >"$policy"
chmod +x "$policy"

export DEBIAN_FRONTEND=noninteractive
apt-get update -qq
apt-get install -qq --yes --no-install-recommends "${missing[@]}" >/dev/null
