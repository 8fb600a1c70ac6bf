export type FailureKind = 'network' | 'host-key' | 'login' | 'configuration';

interface Cause {
  kind: FailureKind;
  message: string;
  fix: string;
}

const cause = (kind: FailureKind, message: string, fix: string): Cause => ({ kind, message, fix });

export const REACH = 'Check that the node is up, and that `ssh` reaches it from this machine.';
export const ADOPT_FIX =
  "Let the account past it: put `account sufficient pam_access.so` before pam_slurm_adopt in the node's /etc/pam.d/sshd, and allow only admins in /etc/security/access.conf (`+:ACCOUNT:ALL`, then `-:ALL:ALL`).";

/** The same words whichever transport met the failure, so that `doctor` can fold them. */
export const FAILURE_CAUSES = {
  refused: cause('network', 'connection refused', 'Check that sshd runs on the node, and on this port.'),
  unresolved: cause('network', 'name not found', 'Check the name, or give its address in the inventory.'),
  unreachable: cause('network', 'no route to the node', REACH),
  timedOut: cause('network', 'no answer from the SSH server', REACH),
  beyondBastion: cause(
    'network',
    'the bastion cannot reach the node',
    `${REACH} The bastion must allow TCP forwarding.`,
  ),
  dropped: cause(
    'network',
    'the server closed the connection during the handshake',
    "Look in the node's sshd log: MaxStartups, PerSourcePenalties, PAM, a firewall or a ban can do this.",
  ),
  slowLogin: cause('network', 'the login timed out', "Check the node's LDAP or SSSD, and its home folders."),
  changedKey: cause(
    'host-key',
    'host key changed',
    'If the node was reinstalled, remove its old key with `ssh-keygen -R`. If not, someone may be posing as it.',
  ),
  revokedKey: cause('host-key', 'host key revoked', 'Give the node a new host key.'),
  unlistedKey: cause(
    'host-key',
    'host key unknown, and StrictHostKeyChecking is on',
    'Add its key to known_hosts, or set `StrictHostKeyChecking ask`.',
  ),
  declinedKey: cause(
    'host-key',
    'host key unknown and not accepted',
    'Connect again and accept it, or add it to known_hosts.',
  ),
  keyRefused: cause(
    'login',
    'key refused',
    "Check the user name, and add your public key to that account's authorized_keys (`ssh-copy-id`).",
  ),
  noKey: cause(
    'login',
    'no key to log in with',
    'Load a key with `ssh-add`, or name one with `IdentityFile`.',
  ),
  secretRefused: cause(
    'login',
    'password or code refused',
    'Connect again to enter it anew. It is not tried on further nodes, so that the account is not locked.',
  ),
  secretDeclined: cause(
    'login',
    'a password or code is needed, and none was given',
    'Connect again and enter it, or log in with a key.',
  ),
  adoptRefused: cause(
    'login',
    'pam_slurm_adopt refuses the login, as the account has no job here',
    ADOPT_FIX,
  ),
  noProxyCommand: cause('configuration', 'ProxyCommand is not supported on Windows', 'Use `ProxyJump`.'),
  noOpenSsh: cause('configuration', 'OpenSSH is needed, and is not installed', 'Install the OpenSSH client.'),
};

export type FailureCode = keyof typeof FAILURE_CAUSES;
