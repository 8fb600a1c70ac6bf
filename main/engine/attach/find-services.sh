# shellcheck shell=sh
# Prints the login's name, then the announcement of each service on this host that the login may read.
id -un

list() {
  for file in "$1/serve/$(uname -n)"/*.json; do
    if [ -r "$file" ]; then cat "$file" && echo; fi
  done
}

case ${home:=${RACKWARDEN_HOME-}} in
'')
  list "${XDG_DATA_HOME:-$HOME/.local/share}/rackwarden"
  list "$HOME/Library/Application Support/rackwarden"
  list /var/lib/rackwarden
  ;;
/*) list "$home" ;;
*) list "$HOME/${home#\~/}" ;;
esac
