import { useState } from 'react';
import type { Input, Output, RouteName } from '../../shared/contract';
import type { Reply } from '../../shared/contract/route';
import { call } from './bridge';
import { refreshQueries } from './query-client';

/** Calls a route that changes something, then refreshes what is on screen. */
export async function send<Name extends RouteName>(
  name: Name,
  input: Input<Name>,
): Promise<Reply<Output<Name>>> {
  const reply = await call(name, input);
  void refreshQueries();
  return reply;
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
      setState({ pending: false, error: reply.ok ? null : reply.message });
      return reply;
    },
  };
}
