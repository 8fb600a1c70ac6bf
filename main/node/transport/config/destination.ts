import type { JumpHost } from '../../../../shared/host';
import { ConnectionError } from '../transport';
import type { Settings } from './settings';
import { expandPath, type Tokens } from './tokens';

/** What one would type after `ssh`. Null leaves the choice to ssh_config. */
export interface Target {
  address: string;
  port: number | null;
  user: string | null;
  identityFile: string | null;
  /** As `-J` would give them. */
  jumps?: readonly JumpHost[];
}

/** A target as ssh_config resolves it. */
export interface Destination {
  target: Target;
  hostName: string;
  port: number;
  user: string;
  /** The last jump host before it. */
  via: Destination | null;
  isBastion: boolean;
  proxyCommand: string | null;
  tokens: Tokens;
  /** May be shared with other hosts, so take the name, port and user from the fields above. */
  settings: Settings;
}

/** ssh puts both names into ProxyCommand and `Match exec`, which a shell reads. */
export function checkNames({ address, user }: Target): void {
  if (!/^[\w:][\w.:%+-]*$/.test(address) || !/^\w[\w.@+\\/-]*\$?$/.test(user ?? 'any'))
    throw new ConnectionError('configuration', 'the host or user name has characters that are not allowed');
}

/** The arguments, up to and including the host, that name a target to `ssh`. */
export function sshArguments(target: Target, configFile: string | undefined): string[] {
  const options = { '-F': configFile, '-p': target.port, '-l': target.user, '-i': target.identityFile };
  const given = Object.entries(options).flatMap(([flag, value]) => (value ? [flag, String(value)] : []));
  return [...given, '--', target.address];
}

/** Equal for destinations that are the same login by the same route. */
export function routeOf({ user, hostName, port, via }: Destination): string {
  return `${via ? `${routeOf(via)},` : ''}${user}@${hostName}:${port}`;
}

export function identityFilesOf({ target, settings, tokens }: Destination): string[] {
  const files = [...(target.identityFile ? [target.identityFile] : []), ...settings.all('identityfile')];
  return files.filter((file) => file !== 'none').map((file) => expandPath(file, tokens));
}

export function agentSocketOf({ settings, tokens }: Destination): string | null {
  const [agent = 'SSH_AUTH_SOCK'] = settings.all('identityagent');
  if (agent === 'none') return null;
  const variable = /^(?:\$(\w+)|(SSH_AUTH_SOCK))$/.exec(agent);
  if (!variable) return expandPath(agent, tokens);
  const windowsAgent = process.platform === 'win32' ? String.raw`\\.\pipe\openssh-ssh-agent` : null;
  return process.env[variable[1] ?? 'SSH_AUTH_SOCK'] || windowsAgent;
}
