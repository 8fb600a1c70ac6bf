import { type BirpcReturn, createBirpc } from 'birpc';
import { InputError, messageOf } from '../../shared/errors';
import type { Port } from './threads';

export type Remote<Functions extends object> = BirpcReturn<Functions, object>;

/** A birpc message, of which only the error needs help to cross. */
interface Message<Failure> {
  e?: Failure;
}

interface PlainError {
  message: string;
  isInputError: boolean;
}

/** Calls are handled in the order that they were made. An `InputError` stays one. */
export function connectRpc<Theirs extends object>(port: Port, ours: object): Remote<Theirs> {
  return createBirpc<Theirs, object>(ours, {
    timeout: -1,
    bind: 'functions',
    post: (message: unknown) => port.post(message),
    on: (listener) => port.listen(listener),
    serialize: (message: Message<unknown>): Message<unknown> =>
      message.e
        ? { ...message, e: { message: messageOf(message.e), isInputError: message.e instanceof InputError } }
        : message,
    deserialize: (message: Message<PlainError>): Message<unknown> =>
      message.e
        ? { ...message, e: new (message.e.isInputError ? InputError : Error)(message.e.message) }
        : message,
  });
}

/** For a call whose failure is dealt with where the other side's end is noticed. */
export function unawaited(call: Promise<unknown> | undefined): void {
  call?.catch(() => {});
}
