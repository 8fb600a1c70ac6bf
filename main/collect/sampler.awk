# Answers each `sample` request with the lines that changed since the last one.
function emit(line) {
  output = output line "\n"
  if (length(output) > 16000) flush()
}

function flush() {
  printf "%s", output
  fflush()
  output = ""
}

function value_of(text, key,    at) {
  if (!(at = index(text, "\n" key))) return "-"
  text = substr(text, at + length(key) + 1)
  text = substr(text, 1, index(text "\n", "\n") - 1)
  sub(/^[ \t]+/, "", text)
  return text
}

function sample_file(handle,    text, values, keys, count, i) {
  text = "\n" whole_file(path[handle])
  if (text == file_text[handle]) return
  file_text[handle] = text
  if (text == "\n") values = "-"
  else if (key_list[handle] == "-") values = value_of(text, "")
  else {
    count = split(key_list[handle], keys, ",")
    for (i = 1; i <= count; i++) values = values (i > 1 ? "\t" : "") value_of(text, keys[i] " ")
  }
  if (values != file_values[handle]) emit("f " handle " " (file_values[handle] = values))
}

function forget(pid) {
  if (pid in shape) { emit("x " pid); known-- }
  delete last[pid]; delete shape[pid]; delete counters[pid]; delete identity[pid]; delete details[pid]
}

function inspect(pid,    status, uid, gid, swap, groups, lines, count, i, cgroup, line) {
  status = whole_file(pid "/status")
  count = split(whole_file(pid "/cgroup"), lines, "\n")
  if ((status == "" || !count) && whole_file(pid "/stat") == "") { forget(pid); return }
  split(value_of(status, "Uid:"), uid, " ")
  split(value_of(status, "Gid:"), gid, " ")
  split(value_of(status, "VmSwap:"), swap, " ")
  groups = gid[1] " " substr(value_of(status, "Groups:"), 1, 16000)
  sub(/[- ]+$/, "", groups)
  gsub(/ /, ",", groups)
  for (i = 1; i <= count; i++)
    if (lines[i] ~ /^[0-9]+:([^:]*(cpu|memory|freezer|systemd)[^:]*)?:\/./) cgroup = cgroup (cgroup == "" ? "" : "\n") lines[i]
  line = uid[1] " " swap[1] " " (groups == "" ? "-" : groups) " " (count ? escaped(cgroup) : "-")
  if (line != details[pid]) emit("d " pid " " (details[pid] = line))
}

function changed(pid, text,    name, now_counters, now_shape) {
  name = escaped(split_stat(text))
  now_counters = stat[1] " " stat[10] " " stat[12] " " stat[13] " " stat[21] " " stat[22]
  now_shape = stat[2] " " stat[4] " " stat[5] " " stat[7] " " stat[17] " " stat[18] " " stat[20] " " name
  if (!(pid in shape)) { known++; found++ }
  if (now_shape != shape[pid]) emit("p " pid " " now_counters " " now_shape)
  else if (now_counters != counters[pid]) emit("u " pid " " now_counters)
  shape[pid] = now_shape
  counters[pid] = now_counters
  if (identity[pid] != stat[20] " " name) {
    identity[pid] = stat[20] " " name
    delete details[pid]
    inspect(pid)
    if (!(pid in shape)) found--
  }
}

# The loop that costs: per idle process it does one read and one comparison.
function sample_processes(listing,    i, pid, file, line, listed) {
  if (listing != last_listing) pid_count = split(last_listing = listing, pids, " ")
  found = 0
  for (i = 1; i <= pid_count; i++) {
    file = (pid = pids[i]) "/stat"
    if ((getline line < file) > 0 && line == last[pid]) { close(file); found++; continue }
    close(file)
    # A short line was cut by a newline in the name, and one that was not read is the previous process's.
    if (length(line) < 60 || index(line, pid " (") != 1) { line = whole_file(file); delete last[pid] }
    else last[pid] = line
    if (line == "") { forget(pid); continue }
    if (pid in shape) found++
    changed(pid, line)
    line = ""
  }
  if (found == known) return
  for (i = 1; i <= pid_count; i++) listed[pids[i]] = 1
  forget_unlisted(listed)
}

function forget_unlisted(listed,    pid, gone) {
  for (pid in shape) if (!(pid in listed)) gone[pid] = 1
  for (pid in gone) forget(pid)
}

function sample_with_ps(    command, line, field, listed) {
  command = "ps -A -ww -o pid= -o ppid= -o ruid= -o state= -o nice= -o rss= -o vsz= -o time= -o lstart= -o args="
  while ((command | getline line) > 0) {
    split(line = substr(line, 1, 32768), field, " ")
    listed[field[1]] = 1
    if (line != shape[field[1]]) emit("r " (shape[field[1]] = line))
  }
  close(command)
  forget_unlisted(listed)
}

function clock(    text) {
  if (has_proc) { text = whole_file("uptime"); return substr(text, 1, index(text, " ") - 1) }
  "date +%s" | getline text
  close("date +%s")
  return text
}

function sample(request,    divide, word, count, full, handle, i) {
  divide = index(request, "/")
  count = split(substr(request, 1, divide - 1), word, " ")
  full = word[3] == "full" || !sampled++
  if (full) {
    split("", last); split("", shape); split("", counters); split("", identity); split("", details)
    split("", file_text); split("", file_values)
    known = 0
  }
  emit(marker " begin " word[2] " " (full ? "full" : "delta") " " clock())
  for (handle in path) if (fast[handle] || word[4] == "slow" || !(handle in file_text)) sample_file(handle)
  if (has_proc) {
    sample_processes(substr(request, divide + 1))
    for (i = 5; i <= count; i++) if (word[i] in shape) inspect(word[i])
  } else sample_with_ps()
  emit(marker " end " word[2])
  flush()
  sampled = 1
}

function unwatch(handle) {
  delete path[handle]; delete fast[handle]; delete key_list[handle]; delete file_text[handle]; delete file_values[handle]
}

function serve(request,    word) {
  if (request ~ /^sample /) { sample(request); return }
  split(request, word, " ")
  if (word[1] == "watch" || word[1] == "unwatch") unwatch(word[2])
  if (word[1] != "watch") return
  fast[word[2]] = word[3] == "fast"
  key_list[word[2]] = word[4]
  path[word[2]] = substr(request, index(request, "/"))
}

BEGIN {
  marker = ENVIRON["marker"]
  has_proc = ENVIRON["source"] == "proc"
}

{
  pending = pending $0
  if (substr(pending, length(pending) - 1) != " .") next
  serve(substr(pending, 1, length(pending) - 2))
  pending = ""
}
