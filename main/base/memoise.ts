/** Works the value out once for each key. */
export function memoised<Key, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const known = new Map<Key, Value>();
  return (key) => {
    const earlier = known.get(key);
    if (earlier !== undefined) return earlier;
    const value = compute(key);
    known.set(key, value);
    return value;
  };
}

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

/** As `memoised`, but the value goes when its key does. */
export function oncePerObject<Key extends object, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const known = new WeakMap<Key, Value>();
  return (key) => {
    const value = known.get(key) ?? compute(key);
    known.set(key, value);
    return value;
  };
}
