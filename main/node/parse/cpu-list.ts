/** How many CPUs a cpuset list such as `0-3,8` names; null for an empty or malformed one. */
export function countCpus(list: string | undefined): number | null {
  let count = 0;
  for (const range of list?.split(',') ?? []) {
    const [, first, last = first] = /^(\d{1,6})(?:-(\d{1,6}))?$/.exec(range) ?? [];
    if (first === undefined) return null;
    count += Number(last) - Number(first) + 1;
  }
  return count > 0 ? count : null;
}
