# Runs "$@" with the Python that runs clush, since that is the one that has ClusterShell.
clush=$(command -v clush) || { echo "ClusterShell is not installed" >&2; exit 127; }
read -r shebang <"$clush"
# shellcheck disable=SC2086
case $shebang in
  '#!'*python*) exec ${shebang#??} "$@" ;;
  *) exec python3 "$@" ;;
esac
