import { InputError, messageOf } from '../../shared/errors';
import { hostNamed, type Host } from '../../shared/host';
import { readTextFile } from '../files/read-text-file';
import { expandHostList } from './hostlist';
import { MAX_INVENTORY_BYTES } from './limits';

export interface Inventory {
  hosts: Host[];
  /** The file and all that it imports: what to watch for edits. */
  files: string[];
}

/** Hosts as typed on a command line or into a box. Throws an `InputError`. */
export function parseHosts(list: string): Host[] {
  return expandHostList(list).map(hostNamed);
}

/** Rejects with an `InputError` that gives the file, the line and the cause. */
export async function readInventory(file: string): Promise<Inventory> {
  const lines = (await readTextFile(file, MAX_INVENTORY_BYTES)).split('\n');
  const hosts = lines.flatMap((line, index) => {
    try {
      return parseHosts(line.replace(/#.*/, ''));
    } catch (error) {
      throw InputError.inFile(file, index + 1, messageOf(error));
    }
  });
  return { hosts, files: [file] };
}
