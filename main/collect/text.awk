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
