# Prints the arguments of the PIDs it is given. It runs apart from the sampler because this read can block for ever.
function arguments(folder,    file, part, text, count) {
  file = folder "/cmdline"
  if (splits_at_nul) RS = "\0"
  else { RS = "\002"; file = "tr '\\000' '\\002' < " file }
  while (length(text) < 32768 && (splits_at_nul ? (getline part < file) : (file | getline part)) > 0)
    text = text (count++ ? "\\0" : "") escaped(substr(part, 1, 32768))
  close(file)
  return text
}

function send(pid, start, text,    last) {
  do {
    last = length(text) <= 3500
    printf "%s", prefix pid " " start " " last " " substr(text, 1, 3500) "\n"
    fflush()
    text = substr(text, 3501)
  } while (!last)
}

BEGIN {
  prefix = ENVIRON["marker"] " args " ENVIRON["job"] " "
  # Old awks cannot see past a NUL byte. This program's own arguments tell whether this one can.
  splits_at_nul = 1
  splits_at_nul = index(arguments("self"), "\\0" ARGV[1]) > 0
  for (i = 1; i < ARGC; i++) {
    text = arguments(ARGV[i])
    # Read afterwards, so that a reused PID shows as another start time.
    split_stat(whole_file(ARGV[i] "/stat"))
    if (text == "" && main_thread_has_exited() && (thread = live_thread(ARGV[i])) != "") text = arguments(thread)
    send(ARGV[i], RSTART ? stat[20] : "-", text)
  }
}
