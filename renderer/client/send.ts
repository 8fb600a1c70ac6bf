import { useState } from 'react';
import type { Reply } from '../../shared/contract/route';
import { showToast } from '../state/toasts';
import { call } from './bridge';
import { refreshQueries } from './query-client';
import type { Input, Output, RouteName } from './routes';

/** Calls a route that changes something, then refreshes what is on screen. */
export async function send<Name extends RouteName>(
  name: Name,
  input: Input<Name>,
): Promise<Reply<Output<Name>>> {
  const reply = await call(name, input);
  void refreshQueries();
  return reply;
}

/** `send` for a menu item or a key, which have no place of their own to show a failure. */
export async function sendOrWarn<Name extends RouteName>(name: Name, input: Input<Name>): Promise<void> {
  const reply = await send(name, input);
  if (!reply.ok) showToast('warning', reply.message);
}

interface Sender<Name extends RouteName> {
  send: (input: Input<Name>) => Promise<Reply<Output<Name>>>;
  pending: boolean;
  error: string | null;
}

/** `send` for a form or a button, with its progress and its last failure. */
export function useSend<Name extends RouteName>(name: Name): Sender<Name> {
  const [state, setState] = useState<{ pending: boolean; error: string | null }>({
    pending: false,
    error: null,
  });
  return {
    ...state,
    async send(input) {
      setState({ pending: true, error: null });
      const reply = await send(name, input);
      setState({ pending: false, error: failureOf(reply) });
      return reply;
    },
  };
}

export function failureOf(reply: Reply<unknown>): string | null {
  return reply.ok ? null : reply.message;
}
