# shellcheck shell=sh
# An unpacked release can be anywhere, but its daemons say where. Any user could say so too, hence the two accounts.
daemon_home() {
  for account in yarn hadoop; do ps -ww -U "$account" -o args= 2>/dev/null; done |
    sed -n -E 's#^[^ ]*java -Dproc_(node|resource)manager .*-Dhadoop\.home\.dir=(/[^ ]*) .*#\2/etc/hadoop#p' |
    head -n 1
}

for folder in "$YARN_CONF_DIR" "$HADOOP_CONF_DIR" "${HADOOP_HOME:+$HADOOP_HOME/etc/hadoop}" \
  /etc/hadoop/conf /etc/hadoop /opt/hadoop/etc/hadoop /usr/local/hadoop/etc/hadoop "$(daemon_home)"; do
  if [ -n "$folder" ] && [ -r "$folder/yarn-site.xml" ]; then
    section site cat "$folder/yarn-site.xml"
    break
  fi
done
