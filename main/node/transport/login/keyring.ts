import pLimit from 'p-limit';
import ssh2, { type BaseAgent, type ParsedKey, type SigningRequestOptions } from 'ssh2';
import type { Ask } from '../../../../shared/prompt';
import { agentSocketOf, type Destination, identityFilesOf } from '../config/destination';
import { FileCache } from '../file-cache';
import { signWith } from './sign';

const AGENT_LIST_LIFETIME_MS = 5000;
const PASSPHRASE_TRIES = 3;

export interface Identity {
  /** Null if it takes a passphrase to learn it, and none was given. */
  publicKey(): Promise<ParsedKey | null>;
  /** Called only once a server has said that it accepts the key. */
  sign(data: Buffer, options: SigningRequestOptions): Promise<Buffer>;
}

interface KeyFile {
  state: 'missing' | 'unreadable' | 'locked' | 'open';
  publicKey: ParsedKey | null;
  unlock(): Promise<ParsedKey | null>;
}

function parseKey(text: string, passphrase?: string): ParsedKey | Error {
  // A file with no key in it gives undefined.
  return ssh2.utils.parseKey(text, passphrase) ?? new Error('no key');
}

function orNull(key: ParsedKey | Error): ParsedKey | null {
  return key instanceof Error ? null : key;
}

/** The user's key files and agent. Each file is parsed once, and each passphrase asked for once. */
export class Keyring {
  private readonly files = new FileCache((text, path) => this.parse(text, path));
  private readonly agents = new Map<string, { listedAt: number; keys: Promise<ParsedKey[]> }>();
  private readonly agentRequests = pLimit(8);
  private readonly declined = new Set<() => void>();

  constructor(private readonly ask: Ask) {}

  /** In OpenSSH's order: configured keys that the agent holds, its other keys, then the files. */
  async identities(destination: Destination): Promise<Identity[]> {
    const socket = agentSocketOf(destination);
    const held = socket === null ? [] : await this.agentKeys(socket);
    const paths = identityFilesOf(destination);
    const files = paths.map((path) => this.files.get(path));
    const configured = (key: ParsedKey): boolean => files.some(({ publicKey }) => sameKey(key, publicKey));
    const others = destination.settings.enabled('identitiesonly')
      ? []
      : held.filter((key) => !configured(key));
    return [
      ...[...held.filter(configured), ...others].map((key) => this.agentIdentity(socket ?? '', key)),
      ...files
        .filter(({ state }) => state === 'open' || state === 'locked')
        .filter(({ publicKey }) => !held.some((key) => sameKey(key, publicKey)))
        .map(fileIdentity),
    ];
  }

  /** A security key, or a format that only OpenSSH reads. */
  hasUnreadableKey(destination: Destination): boolean {
    return identityFilesOf(destination).some((path) => this.files.get(path).state === 'unreadable');
  }

  forgetDeclined(): void {
    for (const forget of this.declined) forget();
    this.declined.clear();
    this.agents.clear();
  }

  private parse(text: string, path: string): KeyFile {
    const key = parseKey(text);
    if (!(key instanceof Error))
      return { state: key.isPrivateKey() ? 'open' : 'missing', publicKey: key, unlock: async () => key };
    const publicKey = path.endsWith('.pub') ? null : this.files.get(`${path}.pub`).publicKey;
    const locked = key.message.includes('no passphrase given') && !isSecurityKey(text);
    let unlocked: Promise<ParsedKey | null> | null = null;
    const unlock = (): Promise<ParsedKey | null> =>
      (unlocked ??= this.decrypt(text, path).then((decrypted) => {
        if (!decrypted) this.declined.add(() => (unlocked = null));
        return decrypted;
      }));
    return { state: text === '' ? 'missing' : locked ? 'locked' : 'unreadable', publicKey, unlock };
  }

  private async decrypt(text: string, path: string): Promise<ParsedKey | null> {
    for (let tries = 0; tries < PASSPHRASE_TRIES; tries++) {
      const title = `${tries > 0 ? 'Wrong passphrase. ' : ''}Unlock the key ${path}`;
      const fields = [{ label: 'Passphrase:', echo: false }];
      const values = await this.ask({ kind: 'secret', title, fields }).catch(() => null);
      if (values === null) break;
      const key = orNull(parseKey(text, values[0]));
      if (key) return key;
    }
    return null;
  }

  private agentKeys(socket: string): Promise<ParsedKey[]> {
    let agent = this.agents.get(socket);
    if (!agent || performance.now() - agent.listedAt > AGENT_LIST_LIFETIME_MS) {
      const keys = new Promise<ParsedKey[]>((resolve) => {
        ssh2.createAgent(socket).getIdentities((_error, listed = []) => resolve(listed as ParsedKey[]));
      });
      this.agents.set(socket, (agent = { listedAt: performance.now(), keys }));
    }
    return agent.keys;
  }

  private agentIdentity(socket: string, key: ParsedKey): Identity {
    const sign = (agent: BaseAgent, data: Buffer, options: SigningRequestOptions): Promise<Buffer> =>
      new Promise((resolve, reject) => {
        agent.sign(key, data, options, (error, signature) =>
          signature ? resolve(signature) : reject(error),
        );
      });
    return {
      publicKey: async () => key,
      sign: (data, options) => this.agentRequests(sign, ssh2.createAgent(socket), data, options),
    };
  }
}

function sameKey(key: ParsedKey, other: ParsedKey | null): boolean {
  return other !== null && key.getPublicSSH().equals(other.getPublicSSH());
}

/** The public half of a key in OpenSSH's format is not encrypted. */
function isSecurityKey(text: string): boolean {
  const body = Buffer.from(text.replaceAll(/-----.*-----/g, ''), 'base64').toString('latin1');
  return /sk-[\w-]+@openssh\.com/.test(body);
}

function fileIdentity(file: KeyFile): Identity {
  return {
    publicKey: async () => file.publicKey ?? file.unlock(),
    async sign(data, { hash }) {
      const key = await file.unlock();
      if (!key) throw new Error('the key is locked');
      return signWith(key, data, hash);
    },
  };
}
