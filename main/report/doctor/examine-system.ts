import type { ContainerIdentity, ContainerKind } from '../../../shared/container';
import type { DoctorResult } from '../../../shared/contract/doctor';
import { shortIdName } from '../../node/model/container-names';
import type { NodeSnapshot } from '../../node/model/snapshot';
import { ownersIn } from '../../rules/owners';
import { serviceOf } from '../../rules/system';
import { failed, ok, warning } from './result';

const OWN_ACCOUNTS: ReadonlySet<ContainerKind> = new Set([
  'kubernetes',
  'docker',
  'podman',
  'containerd',
  'lxc',
]);

function examineVisibility({ facts }: NodeSnapshot): DoctorResult {
  if (facts.partlyVisible === null) return ok('visibility', 'all processes are visible');
  const fix = "Log in as root, or put the account in the group that /proc's `gid=` mount option names.";
  return failed('visibility', facts.partlyVisible, fix);
}

function examineCgroups({ facts, containers }: NodeSnapshot): DoctorResult {
  if (facts.source === 'ps') return ok('cgroups', 'this system has no cgroups');
  if (containers.size === 0) return ok('cgroups', 'no job or container to measure yet');
  const unmeasured = (['cpu', 'memory'] as const).filter((figure) =>
    [...containers.values()].every(({ sources }) => sources[figure] === 'proc'),
  );
  if (unmeasured.length === 0) return ok('cgroups', 'CPU and memory come from cgroups');
  const figures = unmeasured.join(' and ').replace('cpu', 'CPU');
  return warning(
    'cgroups',
    `no cgroup gives ${figures}, so containers' figures are sums over their processes`,
    'Turn on the cpu and memory controllers for jobs. In Slurm, that is `TaskPlugin=task/cgroup`.',
  );
}

function examinePrivilege({ privilege, facts, userNames }: NodeSnapshot): DoctorResult {
  if (facts.source === 'ps') return warning('privilege', 'view-only: reaping needs /proc', null);
  const account = userNames.get(facts.loginUid) ?? 'ACCOUNT';
  switch (privilege) {
    case 'root':
      return ok('privilege', 'root can signal any process');
    case 'sudo':
      return ok('privilege', 'sudo allows kill');
    case 'none':
      return warning(
        'privilege',
        'view-only: sudo does not allow kill without a password',
        `Add to sudoers: \`${account} ALL=(root) NOPASSWD: /usr/bin/kill, /bin/kill\``,
      );
    case null:
      return warning(
        'privilege',
        'sudo has not answered',
        'Try `sudo -n -l` there; it may be waiting on LDAP.',
      );
  }
}

/** Undefined for a uid whose look-up has not answered. */
function ownerNames({ processes, userNames }: NodeSnapshot): (string | null | undefined)[] {
  const uids = new Set([...processes.values()].map(({ uid }) => uid));
  return [...uids].filter((uid) => uid !== null).map((uid) => userNames.get(uid));
}

/** A container's own accounts and systemd's dynamic users are not meant to have names. */
function lacksAName(snapshot: NodeSnapshot): boolean {
  const ownerOf = ownersIn(snapshot);
  return [...snapshot.processes.values()].some((process) => {
    const { container } = process;
    if (container && (OWN_ACCOUNTS.has(container.kind) || serviceOf(container))) return false;
    return ownerOf(process)?.naming === 'nameless';
  });
}

function examineNames(snapshot: NodeSnapshot): DoctorResult {
  const names = ownerNames(snapshot);
  const fix = "Try `getent passwd UID` there, and check the node's LDAP or SSSD.";
  if (names.includes(undefined)) return warning('names', 'user name look-ups have not answered', fix);
  if (lacksAName(snapshot)) {
    const where = '`scan --all` shows such a user in digits.';
    return warning('names', 'some processes belong to a uid with no name', `${where} ${fix}`);
  }
  return ok('names', 'every owner has a name');
}

function examineDockerNames({ containers, refusedDockers, facts, userNames }: NodeSnapshot): DoctorResult[] {
  const dockers = [...containers.values()].filter(({ kind }) => kind === 'docker');
  if (dockers.length === 0) return [];
  const unnamed = dockers.filter((container) => container.name === shortIdName(container));
  if (unnamed.length === 0) return [ok('names', 'Docker gives its containers their names')];
  const account = userNames.get(facts.loginUid) ?? 'ACCOUNT';
  const causeOf = ({ ownerUid }: ContainerIdentity): keyof typeof fixes => {
    if (!refusedDockers?.has(ownerUid ?? 0)) return 'Docker has not named them';
    return ownerUid === null ? 'the login may not ask Docker' : "the login may not ask a user's own Docker";
  };
  const fixes = {
    'Docker has not named them':
      'Try `docker ps` there. Its daemon may be stopped or hung, or use another socket.',
    'the login may not ask Docker': `Add to sudoers: \`${account} ALL=(root) NOPASSWD: /usr/bin/docker ps *\``,
    "the login may not ask a user's own Docker": 'Log in as root.',
  };
  return [...new Set(unnamed.map(causeOf))].map((cause) =>
    warning('names', `containers show by id, because ${cause}`, fixes[cause]),
  );
}

export function awaitsLookups(snapshot: NodeSnapshot): boolean {
  return (
    (snapshot.privilege === null && snapshot.facts.source === 'proc') ||
    ownerNames(snapshot).includes(undefined)
  );
}

/** What the collector has found out about a node; nothing more is run there. */
export function examineSystem(snapshot: NodeSnapshot): DoctorResult[] {
  return [examineVisibility, examineCgroups, examinePrivilege, examineNames, examineDockerNames].flatMap(
    (examine) => examine(snapshot),
  );
}
