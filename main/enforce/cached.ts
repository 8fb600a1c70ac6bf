/** Works a value out again only when one of the things that it rests on is another. */
export function cached<Value>(basis: () => readonly unknown[], compute: () => Value): () => Value {
  let last: { basis: readonly unknown[]; value: Value } | null = null;
  return () => {
    const present = basis();
    if (!last || present.some((part, index) => part !== last?.basis[index]))
      last = { basis: present, value: compute() };
    return last.value;
  };
}
