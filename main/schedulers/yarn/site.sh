# shellcheck shell=sh
for folder in "$YARN_CONF_DIR" "$HADOOP_CONF_DIR" "${HADOOP_HOME:+$HADOOP_HOME/etc/hadoop}" \
  /etc/hadoop/conf /etc/hadoop /opt/hadoop/etc/hadoop /usr/local/hadoop/etc/hadoop; do
  if [ -n "$folder" ] && [ -r "$folder/yarn-site.xml" ]; then
    section site cat "$folder/yarn-site.xml"
    break
  fi
done
