export interface Account {
  name: string;
  uid: number;
}

export const USERS: readonly Account[] = [
  ...Array.from({ length: 22 }, (_, index) => ({ name: `u${2001 + index}`, uid: 2001 + index })),
  { name: 'research_alpha', uid: 3001 },
  { name: 'research_beta', uid: 3002 },
];

export const ROOT_UID = 0;
export const MUNGE_UID = 105;
export const EXPORTER_UID = 112;

/** Every account has a group of its own name and number. */
export const ACCOUNT_NAMES: ReadonlyMap<number, string> = new Map([
  [ROOT_UID, 'root'],
  [MUNGE_UID, 'munge'],
  [EXPORTER_UID, 'prometheus'],
  ...USERS.map(({ uid, name }): [number, string] => [uid, name]),
]);

const PROJECTS = ['physics', 'genomics', 'climate', 'ml-lab', 'chemistry'];

/** The Slurm account that a user's jobs are charged to. */
export function projectOf({ uid }: Account): string {
  return PROJECTS[uid % PROJECTS.length] ?? '';
}
