import { useSyncExternalStore } from 'react';

function hookFor(query: string): () => boolean {
  const media = matchMedia(query);
  const watch = (onChange: () => void): (() => void) => {
    media.addEventListener('change', onChange);
    return () => media.removeEventListener('change', onChange);
  };
  return function useMedia() {
    return useSyncExternalStore(watch, () => media.matches);
  };
}

/** Whether the window has more room than a laptop's. */
export const useWideWindow = hookFor('(min-width: 1560px)');

export const useNarrowWindow = hookFor('(max-width: 1180px)');

/** As in `styles/phone.css`. */
export const usePhoneWindow = hookFor('(max-width: 700px)');
