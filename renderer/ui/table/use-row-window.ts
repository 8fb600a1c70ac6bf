import { useState } from 'react';

const STEP = 100;
export const FIRST_PAGE = { offset: 0, limit: 3 * STEP };

interface WindowRequest {
  page: { offset: number; limit: number };
  onScroll: (firstVisible: number) => void;
}

/** Which rows to ask the engine for: those in view, and enough either side for scrolling to stay ahead. */
export function useRowWindow(): WindowRequest {
  const [offset, setOffset] = useState(0);
  return {
    page: { ...FIRST_PAGE, offset },
    onScroll: (firstVisible) => setOffset(Math.max(0, Math.floor(firstVisible / STEP) - 1) * STEP),
  };
}
