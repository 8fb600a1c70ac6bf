/** V8 copies a shorter slice, and lets a longer one point into the text that it was cut from. */
const LONGEST_COPIED_SLICE = 12;
const MAX_ENTRIES = 50_000;
const MAX_CHARACTERS = 4_000_000;

/** For a piece of a node's output that is kept, so that the rest of that output is not kept with it. */
export function ownCopyOf(text: string): string {
  // The sum is made flat, in new memory, before it is cut.
  return text.length <= LONGEST_COPIED_SLICE ? text : ` ${text}`.slice(1);
}

/** Makes one value for each text, since nodes mostly run the same things. It starts afresh when it is full. */
export function sharedByText<Value>(make: (text: string) => Value): (text: string) => Value {
  const known = new Map<string, Value>();
  let characters = 0;
  return (text) => {
    const earlier = known.get(text);
    if (earlier !== undefined) return earlier;
    if (known.size >= MAX_ENTRIES || characters >= MAX_CHARACTERS) {
      known.clear();
      characters = 0;
    }
    const own = ownCopyOf(text);
    const value = make(own);
    known.set(own, value);
    characters += own.length;
    return value;
  };
}

export const sharedText = sharedByText((text) => text);
