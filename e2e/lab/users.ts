import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';

export interface LabUser {
  name: string;
  uid: number;
  shell?: string;
  password?: string;
  /** Supplementary groups; they are created as needed. */
  groups?: string[];
  /** What follows the name in sudoers. */
  sudo?: string;
}

export const longUserName = 'research_group_with_a_long_name1';
/** No passwd line has it. */
export const namelessUid = 2999;

const standardUsers: LabUser[] = [
  { name: 'root', uid: 0, sudo: 'ALL=(ALL) ALL' },
  { name: 'admin', uid: 1500, groups: ['hpcadmin'], sudo: 'ALL=(root) NOPASSWD: /usr/bin/kill, /bin/kill' },
  { name: 'viewer', uid: 1501 },
  ...[2001, 2002, 2003, 2004, 2005].map((uid) => ({ name: `u${uid}`, uid })),
  { name: 'research_alpha', uid: 2101 },
  { name: 'research_beta', uid: 2102 },
  { name: longUserName, uid: 2103 },
];

/** An extra user replaces the standard one of the same name. */
export function withStandardUsers(extra: LabUser[]): LabUser[] {
  return [...new Map([...standardUsers, ...extra].map((user) => [user.name, user])).values()];
}

export function homeOf({ name, uid }: LabUser): string {
  return uid === 0 ? '/root' : `/home/${name}`;
}

/** The machine's service accounts, such as sshd's, are kept; its people are not. */
function serviceLines(file: string, users: LabUser[]): string[] {
  return readFileSync(file, 'utf8')
    .split('\n')
    .filter((line) => {
      const [name, , id] = line.split(':');
      const isService = Number(id) < 1000 || Number(id) > 60_000;
      return isService && !users.some((user) => user.name === name);
    });
}

function hashOf(password: string | undefined): string {
  if (password === undefined) return '*';
  return execFileSync('openssl', ['passwd', '-6', '-stdin'], { input: password, encoding: 'utf8' }).trim();
}

/** The lines of each account file in /etc. */
export function accountFiles(users: LabUser[]): Record<'passwd' | 'shadow' | 'group' | 'sudoers', string[]> {
  const passwd = [
    ...users.map((user) =>
      [user.name, 'x', user.uid, user.uid, '', homeOf(user), user.shell ?? '/bin/bash'].join(':'),
    ),
    ...serviceLines('/etc/passwd', users),
  ];
  const membersOf = (group: string) => users.filter(({ groups }) => groups?.includes(group));
  return {
    passwd,
    shadow: passwd
      .map((line) => line.split(':')[0])
      .map((name) => `${name}:${hashOf(users.find((user) => user.name === name)?.password)}:19000::::::`),
    group: [
      ...users.map(({ name, uid }) => `${name}:x:${uid}:`),
      ...[...new Set(users.flatMap(({ groups }) => groups ?? []))].map(
        (group, index) =>
          `${group}:x:${5000 + index}:${membersOf(group)
            .map(({ name }) => name)
            .join(',')}`,
      ),
      ...serviceLines('/etc/group', users),
    ],
    sudoers: [
      'Defaults secure_path=/usr/sbin:/usr/bin:/sbin:/bin',
      ...users.flatMap(({ name, sudo }) => (sudo ? [`${name} ${sudo}`] : [])),
    ],
  };
}
