/** Null leaves the choice to ssh_config. */
export type JumpHost = Pick<Host, 'address' | 'port' | 'user' | 'identityFile'>;

export interface Host {
  name: string;
  address: string;
  /** Null where the inventory is silent, so that ssh_config decides. Likewise `user` and `identityFile`. */
  port: number | null;
  user: string | null;
  identityFile: string | null;
  groups: string[];
  /** The way to it, nearest to this machine first. Absent where ssh_config decides; empty for no jump. */
  jumps?: JumpHost[];
  /** Where its line may not have been read as meant: said when the host cannot be reached. */
  hint?: string;
}

export function hostNamed(name: string): Host {
  return { name, address: name, port: null, user: null, identityFile: null, groups: [] };
}
