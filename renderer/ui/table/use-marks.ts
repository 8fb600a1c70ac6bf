import { useState } from 'react';

export interface Marks {
  ids: ReadonlySet<string>;
  onChange: (ids: ReadonlySet<string>) => void;
  clear: () => void;
}

export function useMarks(): Marks {
  const [ids, onChange] = useState<ReadonlySet<string>>(() => new Set());
  return { ids, onChange, clear: () => onChange(new Set()) };
}
