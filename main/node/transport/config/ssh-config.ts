import { execFile } from 'node:child_process';
import pLimit from 'p-limit';
import { messageOf } from '../../../../shared/errors';
import { MAX_JUMPS } from '../../../../shared/hosts/limits';
import { ConnectionError } from '../transport';
import { parseDirectives, readConfigBlocks } from './config-files';
import { ConfigOutline } from './config-outline';
import { checkNames, type Destination, sshArguments, type Target } from './destination';
import { Settings, settingsWithoutOpenSsh } from './settings';
import { expandTokens, localAccount, localTokens } from './tokens';

const LIFETIME_MS = 30_000;
const FIX = 'Check the SSH configuration with `ssh -G` and the name of the node.';

interface Answer {
  alias: string;
  hostName: string;
  settings: Settings;
}

/** The user's ssh_config, as OpenSSH resolves it. Hosts that it provably treats alike share one `ssh -G`. */
export class SshConfig {
  /** Known once a host has been resolved. */
  openSshInstalled = true;
  private outline: Promise<ConfigOutline> | undefined;
  private readonly answers = new Map<string, Promise<Answer>>();
  private readonly forks = pLimit(4);
  private readonly localTokens = localTokens();
  private readonly createdAt = performance.now();

  constructor(readonly file: string | undefined) {}

  /** The files may have been edited, and a `Match exec` may answer differently on another network. */
  get isOutdated(): boolean {
    return performance.now() - this.createdAt > LIFETIME_MS;
  }

  async resolve(target: Target): Promise<Destination> {
    try {
      return await this.follow(target, 0);
    } catch (error) {
      throw new ConnectionError('configuration', messageOf(error), FIX);
    }
  }

  private async follow(target: Target, depth: number): Promise<Destination> {
    if (depth > MAX_JUMPS) throw new Error('ProxyJump leads in a circle');
    checkNames(target);

    const { hostName, settings } = await this.answerFor(target);
    const port = target.port ?? Number(settings.get('port'));
    const user = target.user ?? settings.get('user') ?? localAccount().username;
    const hops = target.jumps ?? settings.get('proxyjump')?.split(',').map(parseJump) ?? [];
    const last = hops.at(-1);
    // The first of a list keeps its own proxy.
    const earlier = hops.length > 1 ? hops.slice(0, -1) : undefined;
    const via = last ? await this.follow({ ...last, jumps: earlier }, depth + 1) : null;
    const k = settings.get('hostkeyalias') ?? target.address;
    const tokens = { ...this.localTokens, h: hostName, n: target.address, p: String(port), r: user, k };
    const proxyCommand = via || target.jumps ? null : withoutQuiet(settings.get('proxycommand'));
    return { target, hostName, port, user, via, isBastion: depth > 0, proxyCommand, tokens, settings };
  }

  private async answerFor(target: Target): Promise<Answer> {
    const outline = await (this.outline ??= readConfigBlocks(this.file).then(
      (all) => new ConfigOutline(all),
    ));
    const own = { address: target.address, port: target.port, user: target.user, identityFile: null };
    if (outline.provable) {
      const anyone = { ...own, port: null, user: null };
      const shared = await this.ask(`like ${outline.signatureOf(target.address)}`, anyone, outline);
      if (shared.alias === target.address) return shared;
      const hostName = outline.inferHostName(target.address, shared);
      if (hostName !== null) return { ...shared, hostName };
    }
    return this.ask(JSON.stringify(own), own, outline);
  }

  private ask(key: string, target: Target, outline: ConfigOutline): Promise<Answer> {
    const answer =
      this.answers.get(key) ??
      this.forks(async () => {
        const printed = this.openSshInstalled ? await printSettings(target, this.file) : null;
        this.openSshInstalled = printed !== null;
        const settings = printed ?? settingsWithoutOpenSsh(outline.directivesFor(target.address));
        const hostName = settings.get('hostname') ?? target.address;
        const alias = target.address;
        return { alias, settings, hostName: printed ? hostName : expandTokens(hostName, { h: alias }) };
      });
    this.answers.set(key, answer);
    return answer;
  }
}

/** Null if OpenSSH is not installed. */
function printSettings(target: Target, file: string | undefined): Promise<Settings | null> {
  return new Promise((resolve, reject) => {
    const options = { timeout: 30_000, windowsHide: true };
    execFile('ssh', ['-G', '-T', ...sshArguments(target, file)], options, (error, stdout, stderr) => {
      if (!error) resolve(new Settings(parseDirectives(stdout)));
      else if (error.code === 'ENOENT') resolve(null);
      else reject(new Error(stderr.trim().split(/\r?\n/)[0] || 'ssh -G did not answer'));
    });
  });
}

/** With `-q`, a bastion that refuses the login could not be told from a node that is down. */
function withoutQuiet(proxyCommand: string | null): string | null {
  return proxyCommand?.replace(/^(\S*\bssh(?:\s+-\S+(?:\s+[^\s-]\S*)?)*?)\s+-q(?=\s)/, '$1') ?? null;
}

function parseJump(hop: string): Target {
  const parts = /^(?:ssh:\/\/)?(?:(.+)@)?(?:\[(.+)\]|([^:]+))(?::(\d+))?$/.exec(hop);
  const [, user = null, bracketed, plain, port] = parts ?? [];
  const address = bracketed ?? plain;
  if (address === undefined) throw new Error(`ProxyJump ${hop} is not [user@]host[:port]`);
  return { address, user, port: port ? Number(port) : null, identityFile: null };
}
