import { messageOf } from '../../../shared/errors';
import { ConnectionError } from './transport';

/** A failure as it crosses to another thread, which keeps no class and no fields of an error. */
export interface PlainFailure {
  message: string;
  ofConnection?: Pick<ConnectionError, 'kind' | 'fix' | 'details'>;
}

export function plainFailureOf(error: unknown): PlainFailure {
  if (!(error instanceof ConnectionError)) return { message: messageOf(error) };
  const { message, kind, fix, details } = error;
  return { message, ofConnection: { kind, fix, details } };
}

export function failureFromPlain({ message, ofConnection }: PlainFailure): Error {
  if (!ofConnection) return new Error(message);
  return new ConnectionError(ofConnection.kind, message, ofConnection.fix, ofConnection.details);
}
