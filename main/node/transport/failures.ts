import type { Host } from '../../../shared/host';
import { FAILURE_CAUSES, type FailureCode, REACH } from './failure-causes';
import { ConnectionError } from './transport';

/** How ssh reports a failure of its own, as opposed to the command's status. */
export const SSH_FAILED = 255;

export function connectionError(code: FailureCode): ConnectionError {
  const { kind, message, fix } = FAILURE_CAUSES[code];
  return new ConnectionError(kind, message, fix, { code });
}

export function hasCode(error: unknown, code: FailureCode): boolean {
  return error instanceof ConnectionError && error.details.code === code && !isBastionFailure(error);
}

const SIGNS: [RegExp, FailureCode][] = [
  [/denied by pam_slurm_adopt|no active jobs on this node/, 'adoptRefused'],
  [/REVOKED HOST KEY|revoked by file/, 'revokedKey'],
  [/HOST IDENTIFICATION HAS CHANGED/, 'changedKey'],
  [/Host key verification failed/, 'unlistedKey'],
  [/Permission denied \(|Too many authentication failures/i, 'keyRefused'],
  [/ECONNREFUSED|Connection refused/i, 'refused'],
  [/ENOTFOUND|EAI_AGAIN|Could not resolve|not known|name resolution/i, 'unresolved'],
  [/E(HOST|NET)UNREACH|No route to host|unreachable/i, 'unreachable'],
  [/ETIMEDOUT|timed out/i, 'timedOut'],
  [/forwarding request failed|Channel open failure/, 'beyondBastion'],
  [/ECONNRESET|EPIPE|Connection (lost|reset|closed)/i, 'dropped'],
];

/** Names the cause in what ssh2, a socket, `ssh` or the server said. */
export function failureFrom(said: string): ConnectionError {
  const known = SIGNS.find(([sign]) => sign.test(said));
  if (known) return connectionError(known[1]);
  if (said.includes('EMFILE'))
    return new ConnectionError('configuration', 'too many open files', 'Raise the limit with `ulimit -n`.');
  return new ConnectionError('network', lastLine(said) || 'the connection ended', REACH);
}

/** Where the node cannot be reached, the fault may lie in how its line of the inventory was read. */
export function withHint(failure: unknown, { hint }: Host): unknown {
  if (!hint || !(failure instanceof ConnectionError) || failure.kind !== 'network') return failure;
  if (isBastionFailure(failure)) return failure;
  return new ConnectionError(
    'network',
    `${failure.message} (${hint})`,
    `Check the inventory first. ${failure.fix ?? ''}`.trim(),
    failure.details,
  );
}

export function atBastion(
  bastion: string,
  { kind, message, fix, details }: ConnectionError,
): ConnectionError {
  return new ConnectionError(kind, `bastion ${bastion}: ${message}`, fix, { ...details, bastion });
}

export function isBastionFailure({ details }: ConnectionError): boolean {
  return details.bastion !== undefined;
}

export function lastLine(text: string): string {
  return (text.trim().split(/\r?\n/).at(-1) ?? '').slice(0, 300);
}

/** ssh2 lacks something that this login may need. `failure` is what to report if OpenSSH is not to be used. */
export class NeedsOpenSshError extends Error {
  constructor(readonly failure: ConnectionError) {
    super(failure.message);
  }
}
