import { type Directive, wordsOf } from './config-files';

/** The options of ssh_config that apply to a host. The first value of each wins, as in OpenSSH. */
export class Settings {
  private readonly values = new Map<string, string[]>();

  constructor(directives: readonly Directive[]) {
    for (const { keyword, value } of directives) this.values.set(keyword, [...this.all(keyword), value]);
  }

  all(keyword: string): string[] {
    return this.values.get(keyword) ?? [];
  }

  /** Null where it is unset or `none`. */
  get(keyword: string): string | null {
    const [value = 'none'] = this.all(keyword);
    return value === 'none' ? null : value;
  }

  /** Anything but `no` counts, since several options also take words such as `ask` and `auto`. */
  enabled(keyword: string): boolean {
    return !/^(no|false|off)$/i.test(this.get(keyword) ?? 'no');
  }

  /** Null where it is unset or 0. */
  milliseconds(keyword: string): number | null {
    return Number(this.get(keyword)) * 1000 || null;
  }
}

const DEFAULTS = {
  hostname: '%h',
  port: '22',
  pubkeyauthentication: 'yes',
  passwordauthentication: 'yes',
  kbdinteractiveauthentication: 'yes',
  stricthostkeychecking: 'ask',
  userknownhostsfile: '~/.ssh/known_hosts',
  globalknownhostsfile: '/etc/ssh/ssh_known_hosts',
};
const DEFAULT_KEYS = ['~/.ssh/id_rsa', '~/.ssh/id_ecdsa', '~/.ssh/id_ed25519'];

/** What `ssh -G` would print for these lines, as far as ssh2 can use it. */
export function settingsWithoutOpenSsh(directives: readonly Directive[]): Settings {
  const keys = directives.some(({ keyword }) => keyword === 'identityfile') ? [] : DEFAULT_KEYS;
  return new Settings([
    ...directives
      // These change OpenSSH's own lists of algorithms, which are not known here.
      .filter(({ value }) => !/^[-+^]/.test(value))
      .map(({ keyword, value }) => ({
        keyword,
        value: keyword === 'proxycommand' ? value : wordsOf(value).join(' '),
      })),
    ...Object.entries(DEFAULTS).map(([keyword, value]) => ({ keyword, value })),
    ...keys.map((value) => ({ keyword: 'identityfile', value })),
  ]);
}
