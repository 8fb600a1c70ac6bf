import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { agentSocketOf, type Destination, identityFilesOf } from '../config/destination';

const SET_ONLY_FOR_OPENSSH = [
  'controlpath',
  'certificatefile',
  'pkcs11provider',
  'knownhostscommand',
  'revokedhostkeys',
  'bindinterface',
  'proxyusefdpass',
  'verifyhostkeydns',
];
const PROBE_LIFETIME_MS = 10_000;

/** Whether the configuration asks for something that ssh2 lacks. */
export function configuredForOpenSsh(destination: Destination): boolean {
  return (
    SET_ONLY_FOR_OPENSSH.some((keyword) => destination.settings.enabled(keyword)) ||
    identityFilesOf(destination).some((file) => existsSync(`${file}-cert.pub`))
  );
}

/**
 * Credentials that only OpenSSH can use, and that ssh_config does not show: Debian and Red Hat turn GSSAPI on
 * for everyone, so it counts only with a ticket in hand. Looked for when ssh2's own keys have been refused.
 */
export class OpenSshCredentials {
  private readonly probes = new Map<string, { at: number; output: Promise<string | null> }>();

  async exist(destination: Destination, offered: readonly string[]): Promise<boolean> {
    const { settings } = destination;
    if (offered.includes('hostbased') && settings.enabled('hostbasedauthentication')) return true;
    const kerberos = settings.enabled('gssapiauthentication') || settings.enabled('gssapikeyexchange');
    if (kerberos && offered.some((method) => method.startsWith('gssapi')))
      if ((await this.probe('klist', '-s', '')) !== null) return true;
    const agent = agentSocketOf(destination);
    if (agent === null || !offered.includes('publickey')) return false;
    return /^(sk-|\S+-cert-v)/m.test((await this.probe('ssh-add', '-L', agent)) ?? '');
  }

  /** Null if the program fails or is not installed. */
  private probe(program: string, flag: string, agent: string): Promise<string | null> {
    const key = `${program} ${agent}`;
    let probe = this.probes.get(key);
    if (!probe || performance.now() - probe.at > PROBE_LIFETIME_MS) {
      const options = { timeout: 5000, env: { ...process.env, SSH_AUTH_SOCK: agent } };
      const output = new Promise<string | null>((resolve) => {
        execFile(program, [flag], options, (error, stdout) => resolve(error ? null : stdout));
      });
      this.probes.set(key, (probe = { at: performance.now(), output }));
    }
    return probe.output;
  }
}
