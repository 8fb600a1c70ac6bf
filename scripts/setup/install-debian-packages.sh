#!/bin/bash
# Installs what the tests need, and starts none of the services that come with it. Run it as root.
# With --real, it adds what `npm run test:real` needs. With --check, it only says what is missing.
set -euo pipefail
cd "$(dirname "$0")"

lists=(debian-packages.txt)
check=false
for flag; do
  case $flag in
    --real) lists+=(debian-packages-real.txt) ;;
    --check) check=true ;;
    *) echo "Usage: $0 [--real] [--check]" >&2 && exit 2 ;;
  esac
done

missing=()
read -rd "" -a wanted < <(sed "s/#.*//" "${lists[@]}") || true
for choices in "${wanted[@]}"; do
  IFS='|' read -ra names <<<"$choices"
  states=$(dpkg-query -W -f ' ${db:Status-Status} ' "${names[@]}" 2>/dev/null) || true
  [[ $states == *' installed '* ]] || missing+=("$choices")
done
((${#missing[@]} > 0)) || exit 0

if $check; then
  echo "The tests need Debian packages that this machine lacks: ${missing[*]}" >&2
  echo "Install them with: sudo scripts/setup/install-debian-packages.sh${lists[1]:+ --real}" >&2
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
# Grid Engine's packages would otherwise set up a cell for this machine. The tests make their own.
if [[ ${missing[*]} == *gridengine* ]]; then
  debconf-set-selections <<<'gridengine-common shared/gridengineconfig boolean false'
fi
apt-get update -qq
apt-get satisfy -qq --yes --no-install-recommends "${missing[@]}" >/dev/null
