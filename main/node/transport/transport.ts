import type { Duplex, Readable, Writable } from 'node:stream';
import type { Host } from '../../../shared/host';
import type { FailureCode, FailureKind } from './failure-causes';

/** A running `sh -s`, whatever the login shell is. */
export interface Shell {
  stdin: Writable;
  stdout: Readable;
  stderr: Readable;
  /** Settles once the output has ended; null if the link dropped or a signal ended it. Never rejects. */
  exited: Promise<number | null>;
  close(): void;
}

export interface Connection {
  openShell(): Promise<Shell>;
  /** A TCP stream opened from the node. */
  forward(address: string, port: number): Promise<Duplex>;
  /** This machine's address that it runs over. Null where another program chooses the way. */
  readonly localAddress?: string | null;
  /** Settles with the cause when the connection ends. Never rejects. */
  closed: Promise<string>;
  close(): void;
}

export interface Transport {
  /** Paces itself, so callers may ask for every host at once. Rejects with a `ConnectionError`. */
  connect(host: Host, signal: AbortSignal): Promise<Connection>;
  /** Forgets refused secrets and declined host keys, so that the next attempt asks again. */
  retry(): void;
  close(): Promise<void>;
}

export interface FailureDetails {
  /** Which of the `failures` it is. */
  code?: FailureCode;
  /** The bastion at which it happened, so that nothing is known about the node itself. */
  bastion?: string;
}

export class ConnectionError extends Error {
  override readonly name = 'ConnectionError';

  /** `message` leaves out the host's name, so that like failures fold. `fix` says what to do about it. */
  constructor(
    readonly kind: FailureKind,
    message: string,
    readonly fix: string | null = null,
    readonly details: FailureDetails = {},
  ) {
    super(message);
  }
}
