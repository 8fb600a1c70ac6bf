# shellcheck shell=sh disable=SC2154
section now date +%s
section allocations sh -c "$command"
