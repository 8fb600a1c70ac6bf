# Runs "$@", and ends its whole process group if descriptor 3 closes without a word, as it does when the
# console dies. The pause lets a script that has seen its input end tidy up first.
( { read -r _ <&3 || { trap '' TERM; sleep 1; kill -TERM 0; sleep 1; kill -KILL 0; }; } & ) </dev/null >/dev/null 2>&1
exec "$@" 3<&-
