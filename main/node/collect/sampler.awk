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

function value_at(text, key) {
  if (key !~ /^\^/) return value_of(text, key " ")
  text = value_of(text, substr(key, 2) " ")
  return substr(text, 1, index(text " ", " ") - 1)
}

# The line that starts with the key, or the first. Much of /proc/stat is not worth reading.
function line_of(file, key,    line, found) {
  sub(/^\^/, "", key)
  while (found == "" && (getline line < file) > 0) if (key == "-" || index(line, key " ") == 1) found = line
  close(file)
  return found
}

function sample_file(handle,    text, values, keys, count, i) {
  text = "\n" (key_list[handle] ~ /,/ ? whole_file(path[handle]) : line_of(path[handle], key_list[handle]))
  if (text == file_text[handle]) return
  file_text[handle] = text
  if (text == "\n") values = "-"
  else if (key_list[handle] == "-") values = value_of(text, "")
  else {
    count = split(key_list[handle], keys, ",")
    for (i = 1; i <= count; i++) values = values (i > 1 ? "\t" : "") value_at(text, keys[i])
  }
  if (values != file_values[handle]) emit("f " handle " " (file_values[handle] = values))
}

function forget(pid) {
  if (pid in shape) { emit("x " pid); ended[pid] = ++ended_count; waiting[parent[pid]] = 1 }
  known_tasks -= threads[pid]
  delete asleep[pid]; delete restless[pid]; delete parent[pid]; delete threads[pid]
  delete last[pid]; delete shape[pid]; delete counters[pid]; delete identity[pid]; delete details[pid]
  delete thread_of[pid]; delete work[pid]; delete children[pid]; delete lively[pid]; delete has_worked[pid]
}

function inspect(pid,    folder, status, uid, gid, swap, groups, lines, count, i, cgroup, line) {
  folder = (pid in thread_of) ? thread_of[pid] : pid
  count = split(whole_file(folder "/cgroup"), lines, "\n")
  status = whole_file(folder "/status")
  if ((status == "" || !count) && whole_file(pid "/stat") == "") { forget(pid); return }
  # A thread that has just exited says nothing true of the rest. The next sample finds a live one.
  if (!index(status, "\nVmSize:") && (folder != pid || value_of(status, "Threads:") + 0 > 1)) return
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

# Puts a live thread's state, niceness and memory into `stat`. True if that is another thread than before.
function follow_live_thread(pid,    is_new, thread) {
  # The main thread's line stands still while these change.
  delete last[pid]
  if (is_new = !(pid in thread_of) || !is_live(thread_of[pid])) {
    delete thread_of[pid]
    if (thread_searches++ >= MAX_THREAD_SEARCHES || (thread = live_thread(pid)) == "") return 0
    thread_of[pid] = thread
  }
  stat[1] = thread_stat[1]; stat[17] = thread_stat[17]; stat[21] = thread_stat[21]; stat[22] = thread_stat[22]
  return is_new
}

function changed(pid, text,    name, has_new_thread, now_counters, now_work, now_shape, identity_was, has_moved) {
  name = escaped(split_stat(text))
  if (main_thread_has_exited()) has_new_thread = follow_live_thread(pid)
  else delete thread_of[pid]
  now_counters = stat[1] " " stat[10] " " stat[21] " " stat[22]
  # An exec too brief for a tick still takes page faults.
  now_work = stat[12] " " stat[13] " " stat[8]
  now_shape = stat[2] " " stat[4] " " stat[5] " " stat[7] " " stat[17] " " stat[18] " " stat[20] " " name
  parent[pid] = stat[2]
  known_tasks += stat[18] - threads[pid]
  threads[pid] = stat[18]
  if (stat[1] == "Z") ended[pid] = ++ended_count
  has_moved = 1
  if (now_shape != shape[pid]) emit("p " pid " " moving_fields() " " now_shape)
  else if (now_counters != counters[pid]) emit("u " pid " " moving_fields())
  else if (now_work != work[pid]) emit("t " pid " " sprintf("%.0f", stat[12] + stat[13]))
  else has_moved = 0
  if ((has_moved && !is_full) || stat[1] ~ /[RD]/) lively[pid] = sampled
  shape[pid] = now_shape
  counters[pid] = now_counters
  work[pid] = now_work
  if (stat[12] + stat[13] + stat[14] + stat[15] > 10) has_worked[pid] = 1
  if ((identity_was = identity[pid]) != stat[20] " " name) {
    identity[pid] = stat[20] " " name
    # Whatever had this PID before has ended.
    if (identity_was != "") ended[pid] = ++ended_count
    delete details[pid]; delete children[pid]
  }
  if (stat[14] + stat[15] != children[pid] + 0) {
    emit("c " pid " " sprintf("%.0f", children[pid] = stat[14] + stat[15]))
    if (!is_full) { lively[pid] = sampled; has_collected[pid] = ++ended_count }
  }
  if (identity_was != identity[pid] || has_new_thread) inspect(pid)
}

function moving_fields() {
  return stat[1] " " stat[10] " " stat[12] " " stat[13] " " stat[21] " " stat[22]
}

function sample_process(pid,    file, line, is_read) {
  is_read = (getline line < (file = pid "/stat")) > 0
  close(file)
  if (is_read && line == last[pid]) return 0
  # A short line was cut by a newline in the name.
  if (length(line) < 60) { line = whole_file(file); delete last[pid] }
  else last[pid] = line
  if (line == "") forget(pid)
  else changed(pid, line)
  return 1
}

# schedstat costs a third less than stat, and stands still exactly as long as its thread does not run.
function doze(pid,    file, line) {
  getline line < (file = pid "/schedstat")
  close(file)
  if (line !~ /^[1-9]/) restless[pid] = 1
  else if (!sample_process(pid)) asleep[pid] = line
}

# The step that costs: one read and one comparison for each idle process.
function check(pid,    file, line) {
  if (pid in asleep) {
    if ((getline line < (file = pid "/schedstat")) > 0 && line == asleep[pid]) { close(file); return }
    close(file)
    delete asleep[pid]
    restless[pid] = 1
    sample_process(pid)
  } else if (!sample_process(pid) && !(pid in restless) && threads[pid] == 1 && sampled > SETTLING) doze(pid)
}

function reread(pid) {
  if (sample_process(pid)) delete asleep[pid]
}

# Those that have moved of late, or wait for a CPU or in the kernel.
function sample_lively(    pid, due) {
  for (pid in lively) due[pid] = sampled - lively[pid] <= LIVELY_SAMPLES || counters[pid] ~ /^[RD]/
  for (pid in due) if (due[pid]) reread(pid); else delete lively[pid]
}

# A PID that was handed out since the last listing may have been a known process's.
function sample_new(newest,    i, pid, from, wrapped) {
  wrapped = newest < (from = newest_pid)
  for (i = 1; i <= pid_count; i++) {
    pid = pids[i]
    if (!(pid in shape) || (pid + 0 > from) + (pid + 0 <= newest) > !wrapped) reread(pid)
  }
}

# A thread has a folder too, but no exit signal.
function is_process(pid,    text) {
  if ((text = whole_file(pid "/stat")) == "") return 0
  split_stat(text)
  return stat[36] != -1
}

# Without a listing, the few PIDs that were handed out are tried one by one.
function try_new_pids(newest,    pid) {
  for (pid = newest_pid + 1; pid <= newest; pid++) {
    if (pid in shape) reread(pid)
    else if (is_process(pid)) { sample_process(pid); last_listing = "" }
  }
}

function sample_processes(listing, newest, is_quiet,    i, is_new, listed, turns, turn) {
  if (is_new = (listing != "=" && listing != last_listing)) pid_count = split(last_listing = listing, pids, " ")
  turn = sampled % (turns = is_quiet ? 4 * TURNS : TURNS)
  if (!is_quiet) { for (i = 1; i <= pid_count; i++) if (i % TURNS != turn) check(pids[i]) }
  else {
    sample_lively()
    if (listing == "=") try_new_pids(newest)
    else sample_new(newest)
  }
  newest_pid = newest
  # Others can change a sleeper's memory or niceness, so each sample also reads the stat of a share of them.
  for (i = turn ? turn : turns; i <= pid_count; i += turns) { reread(pids[i]); delete restless[pids[i]] }
  if (is_new) {
    for (i = 1; i <= pid_count; i++) listed[pids[i]] = 1
    forget_unlisted(listed)
  }
}

# A process gets a new parent without running. And a parent and its child are read at different moments, so one may show
# the child's end while the other does not, which would count its time twice.
function sample_relatives(    pid, due) {
  for (pid in parent)
    if ((parent[pid] in ended) || (pid in waiting) || ((parent[pid] in has_collected) && (pid in has_worked))) due[pid] = 1
  split("", ended); split("", waiting); split("", has_collected)
  ended_count = 0
  for (pid in due) { delete asleep[pid]; sample_process(pid) }
}

function forget_unlisted(listed,    pid, gone) {
  for (pid in shape) if (!(pid in listed)) gone[pid] = 1
  for (pid in gone) forget(pid)
}

# A user's slice may be busy with processes that no sample ever sees.
function sample_slices(word, count,    i, folder, now, gone) {
  for (i = 3; i <= count; i++) if ((folder = word[i]) ~ /\/user-[0-9]+\.slice$/) {
    now[folder] = 1
    if (!(folder in slices)) emit("s + " (slices[folder] = folder))
  }
  for (folder in slices) if (!(folder in now)) gone[folder] = 1
  for (folder in gone) { delete slices[folder]; emit("s - " folder) }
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
  split("", ended); split("", waiting)
}

function clock(    text) {
  if (has_proc) { text = whole_file("uptime"); return substr(text, 1, index(text, " ") - 1) }
  "date +%s" | getline text
  close("date +%s")
  return text
}

function sample_proc(word, count, rest,    divide, listing, census, census_count, i) {
  divide = index(rest " :", " :")
  listing = substr(rest, 1, divide - 1)
  census_count = split(substr(rest, divide + 2), census, " ")
  for (i = 5; i <= count; i++) if (word[i] in shape) reread(word[i])
  sample_processes(listing, census[1] + 0, word[3] != "delta" && !is_full)
  for (i = 5; i <= count; i++) if (word[i] < 0 && substr(word[i], 2) in shape) check(substr(word[i], 2))
  if (ended_count) sample_relatives()
  for (i = 5; i <= count; i++) if (word[i] in shape) inspect(word[i])
  # The kernel's count of tasks shows whether a sleeper has ended.
  if (listing != "=") { unseen_tasks = census[2] - known_tasks; sample_slices(census, census_count) }
  else if (census[2] - known_tasks != unseen_tasks) emit("l")
}

function sample(request,    divide, word, count, handle, is_due) {
  divide = index(request, "/")
  count = split(substr(request, 1, divide - 1), word, " ")
  if (is_full = word[3] == "full" || !sampled) {
    split("", last); split("", shape); split("", counters); split("", identity); split("", details)
    split("", asleep); split("", restless); split("", parent); split("", threads); split("", file_text); split("", file_values)
    split("", work); split("", children); split("", lively); split("", has_worked); split("", slices)
    known_tasks = 0
  }
  thread_searches = 0
  emit(marker " begin " word[2] " " (is_full ? "full" : "delta") " " clock())
  is_due["fast"] = 1
  is_due["slow"] = word[4] == "slow"
  is_due["shown"] = word[4] != "least"
  if (word[4] == "least" && !is_full && !has_new_watch) for (handle in fast) sample_file(handle)
  else for (handle in path) if (is_due[pace[handle]] || !(handle in file_text)) sample_file(handle)
  has_new_watch = 0
  if (has_proc) sample_proc(word, count, substr(request, divide + 2))
  else sample_with_ps()
  emit(marker " end " word[2])
  flush()
  sampled++
}

function unwatch(handle) {
  delete path[handle]; delete pace[handle]; delete fast[handle]; delete key_list[handle]; delete file_text[handle]; delete file_values[handle]
}

function serve(request,    word) {
  if (request ~ /^sample /) { sample(request); return }
  split(request, word, " ")
  if (word[1] == "watch" || word[1] == "unwatch") unwatch(word[2])
  if (word[1] != "watch") return
  if ((pace[word[2]] = word[3]) == "fast") fast[word[2]] = 1
  has_new_watch = 1
  key_list[word[2]] = word[4]
  path[word[2]] = substr(request, index(request, "/"))
}

BEGIN {
  TURNS = 30
  LIVELY_SAMPLES = 5
  # A one-shot scan is over before dozing pays.
  SETTLING = 3
  # Each starts a shell. The rest wait for the next sample.
  MAX_THREAD_SEARCHES = 50
  marker = ENVIRON["marker"]
  has_proc = ENVIRON["source"] == "proc"
}

{
  pending = pending $0
  if (substr(pending, length(pending) - 1) != " .") next
  serve(substr(pending, 1, length(pending) - 2))
  pending = ""
}
