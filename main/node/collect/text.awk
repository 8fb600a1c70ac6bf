function escaped(text) {
  gsub(/\\/, "&&", text)
  gsub(/\n/, "\\n", text)
  return text
}

# Splits a stat file into `stat`, numbered from the state on, and returns the name.
# The name may hold anything, parentheses too, so it ends at the last one.
function split_stat(text,    opening) {
  match(text, /\) [^)]*$/)
  split(substr(text, RSTART + 2), stat, " ")
  opening = index(text, "(")
  return substr(text, opening + 1, RSTART - opening - 1)
}

# Line by line, since an interactive mawk ignores RS. It also cuts a long line into pieces of 4096 bytes.
function whole_file(file,    text, line) {
  RS = "\n"
  while ((getline line < file) > 0) text = text line (length(line) == 4096 ? "" : "\n")
  close(file)
  return substr(text, 1, length(text) - 1)
}

# Once its main thread has exited, a process's own files show no memory or arguments, and an old owner and cgroup.
function main_thread_has_exited() {
  return stat[1] == "Z" && stat[18] > 1
}

# Splits a thread's stat file into `thread_stat`. A thread that is exiting has let go of its memory.
function is_live(thread,    text) {
  text = whole_file(thread "/stat")
  sub(/.*\) /, "", text)
  return split(text, thread_stat, " ") > 21 && thread_stat[21] > 0
}

# The folder of a thread that still runs, or nothing.
function live_thread(pid,    command, thread, found) {
  command = "printf '%s\\n' " pid "/task/*"
  RS = "\n"
  while ((command | getline thread) > 0) if (found == "" && is_live(thread)) found = thread
  close(command)
  return found
}
