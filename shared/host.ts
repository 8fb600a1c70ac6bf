export interface Host {
  name: string;
  address: string;
  /** Null where the inventory is silent, so that ssh_config decides. Likewise `user` and `identityFile`. */
  port: number | null;
  user: string | null;
  identityFile: string | null;
  groups: string[];
}

export function hostNamed(name: string): Host {
  return { name, address: name, port: null, user: null, identityFile: null, groups: [] };
}
