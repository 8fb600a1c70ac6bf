import { useEffect, useRef } from 'react';

/** For after a slow reply: whether the component is still on screen. */
export function useIsShown(): () => boolean {
  const isShown = useRef(false);
  useEffect(() => {
    isShown.current = true;
    return () => void (isShown.current = false);
  }, []);
  return () => isShown.current;
}
