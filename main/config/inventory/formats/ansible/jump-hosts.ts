import { basename } from 'node:path';
import { parseArgs } from 'node:util';
import { split } from 'shlex';
import { InputError } from '../../../../../shared/errors';
import type { JumpHost } from '../../../../../shared/host';
import { checkLimit, MAX_JUMPS, quoted } from '../../../../../shared/hosts/limits';
import { expandEndpoints } from '../../endpoint';
import { checkAddress, checkUser, keyPath, parsePort } from '../../host-fields';

const FLAGS_WITH_VALUE = 'BbcDEeFIiJLlmOoPpQRSWw';
const SSH_FLAGS = Object.fromEntries(
  FLAGS_WITH_VALUE.split('').map((flag) => [flag, { type: 'string' as const }]),
);
const KEYWORD_OF_FLAG: Record<string, string> = { J: 'proxyjump', i: 'identityfile', l: 'user', p: 'port' };
/** The ways in which a command on the jump host passes the connection on. */
const RELAY = /^(exec )?(\S*\/)?(nc|ncat|netcat)( -[\w]+( \d+)?)* %h %p$/;

interface SshCommand {
  /** By keyword of ssh_config in lower case, else by flag. The first of each wins, as it does for ssh. */
  options: Map<string, string>;
  operands: string[];
}

/** Null if a quote is left open. */
function wordsOf(text: string): string[] | null {
  try {
    return split(text);
  } catch {
    return null;
  }
}

function parseSsh(args: string[]): SshCommand {
  const options = new Map<string, string>();
  const { tokens, positionals } = parseArgs({ args, options: SSH_FLAGS, strict: false, tokens: true });
  for (const token of tokens) {
    if (token.kind !== 'option' || token.value === undefined) continue;
    const [, keyword, value = token.value] =
      (token.name === 'o' && /^\s*(\w+)[\s=]+(.*)$/s.exec(token.value)) || [];
    const key = keyword?.toLowerCase() ?? KEYWORD_OF_FLAG[token.name] ?? `-${token.name}`;
    if (!options.has(key)) options.set(key, value.trim());
  }
  return { options, operands: positionals };
}

function parseHop(hop: string): JumpHost {
  const [endpoint, ...others] = expandEndpoints(hop.replace(/^ssh:\/\//, ''));
  if (!endpoint || others.length > 0) throw new InputError(`${quoted(hop)} is not one jump host`);
  const { name, port, user } = endpoint;
  return {
    address: checkAddress(name),
    port,
    user: user === null ? null : checkUser(user),
    identityFile: null,
  };
}

/** The jump hosts that a proxy command such as `ssh -W %h:%p gate` stands for. Null for any other command. */
function jumpsOfProxyCommand(command: string, folder: string): JumpHost[] | null {
  const [program = '', ...args] = wordsOf(command.replace(/^exec\s+/, '')) ?? [];
  if (basename(program) !== 'ssh') return null;
  const ssh = parseSsh(args);
  const [gate] = ssh.operands;
  const forward = ssh.options.get('-W');
  const relays =
    forward === undefined
      ? gate !== undefined && RELAY.test(args.slice(args.indexOf(gate) + 1).join(' '))
      : ssh.operands.length === 1 && /^(%h|\[%h\]):%p$/.test(forward);
  // Another ssh_config may name any command.
  if (gate === undefined || !relays || ssh.options.has('-F')) return null;

  const before = jumpsOf(ssh, folder);
  const hop = parseHop(gate);
  const [user, port, key] = ['user', 'port', 'identityfile'].map((keyword) => ssh.options.get(keyword));
  if (user !== undefined) hop.user = checkUser(user);
  if (port !== undefined) hop.port = parsePort(port);
  if (key !== undefined) hop.identityFile = keyPath(key, folder);
  return before === null ? null : [...(before ?? []), hop];
}

function jumpsOf({ options }: SshCommand, folder: string): JumpHost[] | null | undefined {
  const [keyword, value] = [...options].find(([key]) => key === 'proxyjump' || key === 'proxycommand') ?? [];
  if (value === undefined) return undefined;
  if (value.toLowerCase() === 'none') return [];
  if (keyword === 'proxyjump') {
    // Only ssh knows what its tokens stand for.
    if (value.includes('%')) return null;
    const hops = value.replace(/^"(.*)"$/, '$1').split(',');
    checkLimit(hops.length, MAX_JUMPS, 'jump hosts');
    return hops.map(parseHop);
  }
  try {
    return jumpsOfProxyCommand(value, folder);
  } catch (error) {
    // Such as a name that the shell or one of ssh's tokens would fill in.
    if (error instanceof InputError) return null;
    throw error;
  }
}

/**
 * The jump hosts in ssh's arguments, nearest to this machine first. Nothing else is taken from them, so that
 * an inventory can run no command. Undefined if they name no proxy, and null if it is no plain jump.
 */
export function jumpHostsIn(sshArguments: string, folder: string): JumpHost[] | null | undefined {
  const words = wordsOf(sshArguments);
  if (words) return jumpsOf(parseSsh(words), folder);
  return mentionsProxy(sshArguments) ? null : undefined;
}

export function mentionsProxy(sshArguments: string): boolean {
  return /proxy|jump|bastion|-J/i.test(sshArguments);
}
