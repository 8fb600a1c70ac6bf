import type { Host } from '../../shared/host';
import { ConnectionError } from './transport';

/** How ssh reports a failure of its own, as opposed to the command's status. */
export const SSH_FAILED = 255;

const REACH = 'Check that the node is up, and that `ssh` reaches it from this machine.';
export const ADOPT_FIX =
  "Let the account past it: put `account sufficient pam_access.so` before pam_slurm_adopt in the node's /etc/pam.d/sshd, and allow only admins in /etc/security/access.conf (`+:ACCOUNT:ALL`, then `-:ALL:ALL`).";

function failure(kind: ConnectionError['kind'], message: string, fix: string): () => ConnectionError {
  return () => new ConnectionError(kind, message, fix);
}

/** The same words whichever transport met the failure, so that `doctor` can fold them. */
export const failures = {
  refused: failure('network', 'connection refused', 'Check that sshd runs on the node, and on this port.'),
  unresolved: failure('network', 'name not found', 'Check the name, or give its address in the inventory.'),
  unreachable: failure('network', 'no route to the node', REACH),
  timedOut: failure('network', 'no answer from the SSH server', REACH),
  beyondBastion: failure(
    'network',
    'the bastion cannot reach the node',
    `${REACH} The bastion must allow TCP forwarding.`,
  ),
  dropped: failure(
    'network',
    'the server closed the connection during the handshake',
    "Look in the node's sshd log: MaxStartups, PerSourcePenalties, PAM, a firewall or a ban can do this.",
  ),
  slowLogin: failure(
    'network',
    'the login timed out',
    "Check the node's LDAP or SSSD, and its home folders.",
  ),
  changedKey: failure(
    'host-key',
    'host key changed',
    'If the node was reinstalled, remove its old key with `ssh-keygen -R`. If not, someone may be posing as it.',
  ),
  revokedKey: failure('host-key', 'host key revoked', 'Give the node a new host key.'),
  unlistedKey: failure(
    'host-key',
    'host key unknown, and StrictHostKeyChecking is on',
    'Add its key to known_hosts, or set `StrictHostKeyChecking ask`.',
  ),
  declinedKey: failure(
    'host-key',
    'host key unknown and not accepted',
    'Connect again and accept it, or add it to known_hosts.',
  ),
  keyRefused: failure(
    'login',
    'key refused',
    "Check the user name, and add your public key to that account's authorized_keys (`ssh-copy-id`).",
  ),
  noKey: failure(
    'login',
    'no key to log in with',
    'Load a key with `ssh-add`, or name one with `IdentityFile`.',
  ),
  secretRefused: failure(
    'login',
    'password or code refused',
    'Connect again to enter it anew. It is not tried on further nodes, so that the account is not locked.',
  ),
  secretDeclined: failure(
    'login',
    'a password or code is needed, and none was given',
    'Connect again and enter it, or log in with a key.',
  ),
  adoptRefused: failure(
    'login',
    'pam_slurm_adopt refuses the login, as the account has no job here',
    ADOPT_FIX,
  ),
  noProxyCommand: failure('configuration', 'ProxyCommand is not supported on Windows', 'Use `ProxyJump`.'),
  noOpenSsh: failure(
    'configuration',
    'OpenSSH is needed, and is not installed',
    'Install the OpenSSH client.',
  ),
};

const SIGNS: [RegExp, () => ConnectionError][] = [
  [/denied by pam_slurm_adopt|no active jobs on this node/, failures.adoptRefused],
  [/REVOKED HOST KEY|revoked by file/, failures.revokedKey],
  [/HOST IDENTIFICATION HAS CHANGED/, failures.changedKey],
  [/Host key verification failed/, failures.unlistedKey],
  [/Permission denied \(|Too many authentication failures/i, failures.keyRefused],
  [/ECONNREFUSED|Connection refused/i, failures.refused],
  [/ENOTFOUND|EAI_AGAIN|Could not resolve|not known|name resolution/i, failures.unresolved],
  [/E(HOST|NET)UNREACH|No route to host|unreachable/i, failures.unreachable],
  [/ETIMEDOUT|timed out/i, failures.timedOut],
  [/forwarding request failed|Channel open failure/, failures.beyondBastion],
  [/ECONNRESET|EPIPE|Connection (lost|reset|closed)/i, failures.dropped],
];

/** Names the cause in what ssh2, a socket, `ssh` or the server said. */
export function failureFrom(said: string): ConnectionError {
  const known = SIGNS.find(([sign]) => sign.test(said));
  if (known) return known[1]();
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
  );
}

export function atBastion(name: string, { kind, message, fix }: ConnectionError): ConnectionError {
  return new ConnectionError(kind, `bastion ${name}: ${message}`, fix);
}

export function isBastionFailure({ message }: { message: string }): boolean {
  return message.startsWith('bastion ');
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
