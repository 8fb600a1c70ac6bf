import type { Judgement } from '../../shared/verdict';
import type { Process } from '../model/snapshot';
import type { Exemptions } from '../policy/policy';
import { judgement, memoised, type Hearing } from './hearing';
import { isListed, type Owner } from './owners';

const lastMatches = new WeakMap<Exemptions, WeakMap<Process, { args: string; pattern: string | null }>>();

/** Matching is the costliest step in judging, so a process is matched again only if its arguments change. */
function matchingPattern(exempt: Exemptions, process: Process): string | null {
  const { args } = process;
  if (args === null || exempt.patterns.length === 0) return null;
  let matches = lastMatches.get(exempt);
  if (!matches) lastMatches.set(exempt, (matches = new WeakMap()));
  const last = matches.get(process);
  if (last?.args === args) return last.pattern;
  const pattern = exempt.patterns.find((candidate) => candidate.test(args))?.pattern() ?? null;
  matches.set(process, { args, pattern });
  return pattern;
}

/** DUCC's agent compares the first word that `ps` prints, so its lists hold such entries as "sshd:". */
function listedCommand(
  exempt: Exemptions,
  { executable, args }: Process,
  ducc: boolean,
): string | null | undefined {
  return [executable, args, ducc ? args?.split(' ', 1)[0] : null].find(
    (name) => name && exempt.executables.has(name),
  );
}

/** Rule 2. */
export function exemptionsIn({
  policy: { exempt, ducc },
  snapshot,
}: Hearing): (process: Process, owner: Owner | null) => Judgement | null {
  const exemption = memoised((what: string) => judgement('exempt', 'policy', `The policy exempts ${what}`));
  const byOwner = memoised((owner: Owner) => {
    if (isListed(owner, exempt.users)) return exemption(`the user ${owner.name}`);
    const isSelf = exempt.self && owner.uid === snapshot.facts.loginUid;
    return isSelf ? exemption(`${owner.name}, the account that the console logs in with`) : null;
  });
  const byGroup = memoised((gid: number) => {
    const name = snapshot.groupNames.get(gid) ?? String(gid);
    return exempt.groups.has(name) || exempt.groups.has(String(gid)) ? exemption(`the group ${name}`) : null;
  });

  return (process, owner) => {
    const owned = owner && byOwner(owner);
    if (owned) return owned;
    const gid = exempt.groups.size > 0 ? process.gids.find(byGroup) : undefined;
    if (gid !== undefined) return byGroup(gid);
    const command = exempt.executables.size > 0 ? listedCommand(exempt, process, ducc) : undefined;
    if (command) return exemption(`the command ${command}`);
    const pattern = matchingPattern(exempt, process);
    return pattern === null ? null : exemption(`commands that match /${pattern}/`);
  };
}
