import { hostname, userInfo } from 'node:os';

/** What ssh_config's `%` tokens stand for, by letter. */
export type Tokens = Readonly<Record<string, string>>;

let account: { username: string; homedir: string; uid: number } | undefined;

/** OpenSSH takes these from the user database, not from the environment. */
export function localAccount(): { username: string; homedir: string; uid: number } {
  return (account ??= userInfo());
}

export function localTokens(): Tokens {
  const { username, homedir, uid } = localAccount();
  const name = hostname();
  return { u: username, d: homedir, i: String(uid), l: name, L: name.replace(/\..*/, '') };
}

export function expandTokens(text: string, tokens: Tokens): string {
  return text.replaceAll(/%(.)/g, (token, letter: string) =>
    letter === '%' ? '%' : (tokens[letter] ?? token),
  );
}

export function expandPath(path: string, tokens: Tokens): string {
  return expandTokens(path, tokens)
    .replaceAll(/\$\{(\w+)\}/g, (variable, name: string) => process.env[name] ?? variable)
    .replace(/^~(?=\/|$)/, () => localAccount().homedir);
}
