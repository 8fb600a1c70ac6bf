import { useEffect, useState } from 'react';

const QUIET_MS = 400;

/** Whether the value has stayed the same for a moment. The first one has. */
export function useSettled(value: string): boolean {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), QUIET_MS);
    return () => clearTimeout(timer);
  }, [value]);
  return settled === value;
}
