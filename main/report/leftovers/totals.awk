# Sums the records of scan.sh by entry and owner. scan.ts reads its lines.
BEGIN { for (i = 1; i < 256; i++) code[sprintf("%c", i)] = i }

function after(fields,   text) {
  for (text = $0; fields > 0; fields--) text = substr(text, index(text, " ") + 1)
  return text
}

# Any byte may be in a name, so all but the plain ones go in octal.
function spelled(name,   text, i, byte) {
  for (i = 1; i <= length(name); i++) {
    byte = substr(name, i, 1)
    text = text (byte ~ /[A-Za-z0-9._-]/ ? byte : sprintf("\\%03o", byte == "/" ? 10 : code[byte]))
  }
  return text
}

function firstPart(path) { return index(path, "/") ? substr(path, 1, index(path, "/") - 1) : path }

$1 == "folder" { kind = $2; folders[kind] = after(2) "/"; print; next }
$1 == "remote" || $1 == "holds-mount" { print $1, kind, $2; next }
$1 == "step" { step = $2; current = ""; next }
$1 == "done" && step == "entries" { print "listed", kind }
$1 == "done" && step == "contents" { print "walked", kind }
# An entry has been walked whole once the next one begins.
step == "contents" && ($1 == "done" || $1 == "next") { finished[current]; current = kind SUBSEP substr(after(1), 3); next }

($1 == "entry" || $1 == "file" || $1 == "closed") && NF >= 8 {
  entry = kind SUBSEP substr(after(7), 3)
  if ($1 == "entry") listed[entry]
  else if (!(entry in listed)) next
  if ($1 == "entry" && $5 == "d") folder[entry]
  if ($1 == "closed") closed[entry]
  owners[$2]
  key = entry SUBSEP $2
  entryOf[key] = entry; kindOf[key] = kind; nameOf[key] = substr(after(7), 3); ownerOf[key] = $2
  if ($4 > changed[key]) changed[key] = $4
  # Hard links share their blocks, and a closed entry comes twice.
  if (($6 == 1 && $5 != "d") || !seen[kind, $7]++) size[key] += $3
}

$1 == "open" {
  path = after(1)
  for (each in folders) if (index(path, folders[each]) == 1) used[each, firstPart(substr(path, length(folders[each]) + 1))]
}

$1 == "segment" && $2 == "key" { print "listed segment"; next }
$1 == "segment" && ++segments <= 5000 {
  owners[$9]
  # Its id, size, attachments and owner are in $3, $5, $8 and $9; its last detach and change in $14 and $15.
  print "item segment", $9, $5, ($14 > $15 ? $14 : $15), 1, ($8 > 0), $3
}

END {
  for (key in entryOf) {
    entry = entryOf[key]
    measured = !(entry in closed) && (!(entry in folder) || entry in finished)
    inUse = (kindOf[key], firstPart(nameOf[key])) in used
    printf "item %s %s %.0f %.0f %d %d %s\n", kindOf[key], ownerOf[key], size[key] * 1024, changed[key], measured, inUse, spelled(nameOf[key])
  }
  if (segments > 5000) print "cut segment"
  printf "owners"
  for (uid in owners) printf " %s", uid
  print ""
}
