import { isIP } from 'node:net';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { InputError } from '../../../shared/errors';
import { printable } from '../../../shared/format';
import { MAX_NAME_LENGTH, quoted } from '../../../shared/hosts/limits';

// These reach ssh's arguments and, through a ProxyCommand's %h and %r, a shell. So they hold only
// characters that mean nothing to either, and never start with a dash.
const NAME = /^\w[\w.+-]*$/;
const USER = /^\w[\w.@-]*(\\[\w.-]+)?$/;

export function checkName(name: string): string {
  if (name.length <= MAX_NAME_LENGTH && (NAME.test(name) || isIP(name))) return name;
  const rule = name.startsWith('-') ? 'it starts with a dash' : 'use letters, digits, ".", "-" and "_"';
  throw new InputError(`${quoted(name)} is not a host name: ${rule}`);
}

export function checkAddress(address: string): string {
  // The resolver would read "12" as 0.0.0.12, and "10.0.0.010" as octal.
  if (/^[\d.]+$/.test(address) && !isIP(address))
    throw new InputError(`${quoted(address)} is neither a host name nor an IP address`);
  return checkName(address);
}

export function checkUser(user: string): string {
  if (user.length <= MAX_NAME_LENGTH && USER.test(user)) return user;
  throw new InputError(`${quoted(user)} is not a user name`);
}

export function checkGroup(group: string): string {
  if (group.length <= MAX_NAME_LENGTH && printable(group) === group) return group;
  throw new InputError(`${quoted(group)} is not a group name`);
}

export function parsePort(text: string): number {
  const port = /^\d{1,5}$/.test(text) ? Number(text) : 0;
  if (port >= 1 && port <= 65_535) return port;
  throw new InputError(`${quoted(text)} is not a port from 1 to 65535`);
}

const MOST_PROCESSES = 512;
const LOW_SSH_PORTS = new Set([22, 222, 443]);

/** MPICH writes a count of processes where other lists write a port. */
export function couldBeProcessCount(number: number): boolean {
  return number > 0 && number <= MOST_PROCESSES && !LOW_SSH_PORTS.has(number);
}

/** Absolute, so that it means the same from any folder and cannot be taken for an option. */
export function keyPath(path: string, folder: string): string {
  if (printable(path) !== path) throw new InputError(`${quoted(path)} is not a path to a key`);
  return path.startsWith('~/') ? join(homedir(), path.slice(2)) : resolve(folder, path);
}
