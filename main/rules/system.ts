import type { ContainerIdentity } from '../../shared/container';
import type { Judgement } from '../../shared/verdict';
import { memoised } from '../base/memoise';
import type { NodeSnapshot, Process } from '../node/model/snapshot';
import { isListed, type Owner } from './owners';
import { judgement, type RuleContext } from './rule-context';

const INIT = judgement('system', 'protected', 'It is PID 1');
const KERNEL_THREAD = judgement('system', 'protected', 'It is a kernel thread');
const ZOMBIE = judgement('system', 'protected', 'It has ended, and waits for its parent to collect it');
const OWN = judgement('system', 'protected', "It is part of the console's own connection");
const OTHER_CONSOLE = judgement('system', 'protected', "It is part of another console's connection");

const USUAL_MIN_UID = { proc: 1000, ps: 500 };
/** Debian gives some packages' accounts fixed uids far above the other system accounts'. */
const DEBIAN_ACCOUNTS = {
  first: 63_434,
  last: 64_999,
  names:
    /^(?:slurm|ceph|libvirt-qemu|hacluster|nova|cinder|glance|gnocchi|mysql|netplan|ftn|tac-plus|alias|qmail\w|vpopmail|asterisk|opensrf)$/,
};
const NOBODY = new Set(['nobody', 'nfsnobody', '65534', '4294967294']);

/** Without pam_systemd, what users start stays in the cgroup of the service that started it. */
const STARTS_USERS_WORK = new RegExp(
  `^(?:${[
    'sshd?|openssh|dropbear|(?:serial-|console-|container-)?getty',
    'crond?|cronie|anacron|atd',
    'display-manager|gdm3?|lightdm|sddm|lxdm|xdm|xrdp(?:-sesman)?',
    'slurmd|pbs(?:_mom)?|(?:ht)?condor|lsfd?(?:-sbatchd|-res)?|sge|sgeexecd[^@]*|gridengine-exec|ducc|(?:hadoop-)?(?:yarn-)?nodemanager',
  ].join('|')})(?:@.*)?\\.service$`,
);

/** These serve users' notebooks, editors and desktops, each under its user's own account. */
const SERVES_USERS =
  /^(?:jupyter[\w.-]*|rstudio[\w-]*|code-server|ondemand[\w-]*|(?:tiger|turbo)?vncserver|x2goserver|cockpit[\w-]*|ttyd)(?:@.*)?\.service$/;
/** systemd's range for `DynamicUser`. */
const DYNAMIC_UIDS = { first: 61_184, last: 65_519 };

export function servesUsers({ container }: Process): boolean {
  return container?.kind === 'service' && SERVES_USERS.test(container.name);
}

export function mayBeDynamicUser({ uid }: Owner): boolean {
  return uid >= DYNAMIC_UIDS.first && uid <= DYNAMIC_UIDS.last;
}

/** Rule 1. */
export function protectionOf(snapshot: NodeSnapshot, process: Process): Judgement | null {
  if (process.pid === 1) return INIT;
  if (process.kernelThread) return KERNEL_THREAD;
  // A process whose first thread has ended shows as a zombie while its other threads run on.
  if (process.state === 'Z' && (process.threads ?? 1) <= 1) return ZOMBIE;
  if (snapshot.ownPids.has(process.pid)) return OWN;
  return snapshot.otherConsoles?.get(process.pid) === 'confirmed' ? OTHER_CONSOLE : null;
}

/** Rule 6, by owner. */
export function systemAccountsIn({
  policy,
  snapshot: { facts },
}: RuleContext): (owner: Owner) => Judgement | null {
  const minUid = policy.minUid ?? facts.minUid ?? USUAL_MIN_UID[facts.source];
  return memoised((owner) => {
    const { uid, name } = owner;
    if (uid < minUid || uid === 0) {
      return judgement('system', 'system-uid', `${name} is a system account: users' uids start at ${minUid}`);
    }
    if (isListed(owner, NOBODY)) return judgement('system', 'system-uid', `${name} is the account of nobody`);
    if (uid >= DEBIAN_ACCOUNTS.first && uid <= DEBIAN_ACCOUNTS.last && DEBIAN_ACCOUNTS.names.test(name)) {
      return judgement(
        'system',
        'system-uid',
        `${name} is a package's account, with the uid that Debian gives it`,
      );
    }
    return isListed(owner, policy.serviceUsers)
      ? judgement('system', 'service', `${name} is one of the policy's service users`)
      : null;
  });
}

/** Rule 6, by cgroup. It covers systemd's dynamic users, whose range of uids a directory may also give to people. */
export function serviceOf({ kind, name }: ContainerIdentity): Judgement | null {
  if (kind !== 'service' || STARTS_USERS_WORK.test(name)) return null;
  return judgement('system', 'service', `It runs in the system service ${name}`);
}
