import { useState } from 'react';
import { amend, useNavigation } from './address-bar';

export function setChoices(change: Record<string, string | undefined>): void {
  const entries = Object.entries({ ...useNavigation.getState().place.choices, ...change });
  amend({
    choices: Object.fromEntries(entries.filter((entry): entry is [string, string] => entry[1] !== undefined)),
  });
}

/** State that the address holds under `key`; with null, as in a dialog, the component holds it. */
export function useText(key: string | null, usual = ''): [string, (text: string) => void] {
  const own = useState(usual);
  const text = useNavigation(({ place }) => (key === null ? undefined : place.choices[key])) ?? usual;
  return key === null ? own : [text, (next) => setChoices({ [key]: next === usual ? undefined : next })];
}

/** As `useText`, for one of some values; by default the first. */
export function useChoice<Value extends string | number>(
  key: string,
  options: readonly (Value | { value: Value })[],
  usual?: Value,
): [Value, (value: Value) => void] {
  const values = options.map((option) => (typeof option === 'object' ? option.value : option));
  const fallback = (usual ?? values[0]) as Value;
  const [text, setText] = useText(key, String(fallback));
  return [
    values.find((value) => String(value).toLowerCase() === text.toLowerCase()) ?? fallback,
    (value) => setText(String(value)),
  ];
}
