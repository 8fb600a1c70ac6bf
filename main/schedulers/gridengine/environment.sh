# shellcheck shell=sh disable=SC2154,SC1090
# A login that is not interactive seldom has the cell's variables. Debian's commands set their own.
if [ -z "$settings_file$SGE_ROOT" ] && ! PATH=${path:+$path:}$PATH command -v qhost >/dev/null; then
  for root in /opt/sge /opt/gridengine /opt/uge /opt/ocs /usr/share/gridengine /cm/shared/apps/sge/current; do
    [ ! -r "$root/default/common/settings.sh" ] || settings_file=${settings_file:-$root/default/common/settings.sh}
  done
fi
if [ -n "$settings_file" ]; then
  [ -r "$settings_file" ] || { echo "cannot read $settings_file" >&2 && exit 1; }
  . "$settings_file" </dev/null >/dev/null
fi
PATH=${path:+$path:}$PATH
export TZ=UTC SGE_SINGLE_LINE=1
