import { create } from 'zustand';
import { useNavigation } from '../state/address-bar';
import { addressOf } from '../state/place';

const KEY = 'rackwarden.token';

/** Whether the service has refused the token in hand, or the lack of one. */
export const useSignIn = create(() => ({ isNeeded: false }));

/** Tabs of one origin pass the token to each other, so that it is never kept on a disk or put in a link. */
let tabs: BroadcastChannel | undefined;

export function currentToken(): string {
  return sessionStorage.getItem(KEY) ?? '';
}

/** From the token itself, or the address that has it. */
export function signIn(text: string): void {
  const token = /#token=([\w-]+)/.exec(text)?.[1] ?? text.trim();
  sessionStorage.setItem(KEY, token.replaceAll(/[^!-~]/g, ''));
}

export function noteAnswer(isRefused: boolean): void {
  if (isRefused) tabs?.postMessage({ asks: true });
  if (isRefused !== useSignIn.getState().isNeeded) useSignIn.setState({ isNeeded: isRefused });
}

/** It arrives in the fragment, which no server or log sees, and gives way to the place that was on show. */
function takeFromAddress(): void {
  if (!location.hash.startsWith('#token=')) return;
  signIn(location.hash);
  history.replaceState(history.state, '', `#${addressOf(useNavigation.getState().place)}`);
}

/** Call it before the router starts, which must not see the token. */
export function listenForToken(): void {
  takeFromAddress();
  addEventListener('popstate', takeFromAddress);
  tabs = new BroadcastChannel(KEY);
  tabs.addEventListener('message', ({ data }: MessageEvent<{ asks?: true; token?: string }>) => {
    const { isNeeded } = useSignIn.getState();
    if (data.asks && !isNeeded && currentToken()) tabs?.postMessage({ token: currentToken() });
    if (data.token && (isNeeded || !currentToken())) signIn(data.token);
  });
  if (!currentToken()) tabs.postMessage({ asks: true });
}
