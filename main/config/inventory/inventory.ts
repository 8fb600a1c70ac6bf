import { stat } from 'node:fs/promises';
import { InputError } from '../../../shared/errors';
import type { Host } from '../../../shared/host';
import { readAnsibleFolder } from './formats/ansible/folder';
import { ansibleIni } from './formats/ansible/ini';
import { clusterShellGroups } from './formats/clustershell';
import { etcHosts } from './formats/etc-hosts';
import { genders } from './formats/genders';
import { mpiHostfile } from './formats/mpi-hostfile';
import { addHostLines, plainList } from './formats/plain-list';
import { slurmConf } from './formats/slurm-conf';
import { spreadsheet } from './formats/spreadsheet';
import { json, yaml } from './formats/structured';
import { HostTable } from './host-table';
import { linesOf, Sources } from './source';

export interface Inventory {
  hosts: Host[];
  /** The file and all that it imports: what to watch for edits. */
  files: string[];
  /** What the file was taken for, such as "slurm.conf". */
  format: string;
  /** What was left out, though the admin may expect it to be read. */
  notes: string[];
}

/** The first that recognises a file reads it, so those with the surest signs come first. */
const FORMATS = [
  json,
  yaml,
  ansibleIni,
  slurmConf,
  spreadsheet,
  etcHosts,
  clusterShellGroups,
  mpiHostfile,
  genders,
];

/** Hosts as typed on a command line or into a box. Throws an `InputError`. */
export function parseHosts(list: string): Host[] {
  const table = new HostTable();
  addHostLines(linesOf(list, null), table);
  const hosts = table.hosts();
  if (hosts.length === 0) throw new InputError('the list names no hosts');
  return hosts;
}

async function readInto(
  path: string,
  table: HostTable,
  sources: Sources,
): Promise<Pick<Inventory, 'format' | 'notes'>> {
  if ((await stat(path).catch(() => null))?.isDirectory())
    return { format: 'Ansible inventory folder', notes: await readAnsibleFolder(path, table, sources) };
  const source = await sources.read(path);
  const reader = FORMATS.find((candidate) => candidate.recognises(source)) ?? plainList;
  return { format: await reader.read(source, table, sources), notes: [] };
}

/** Reads a file, or a folder of Ansible's. Rejects with an `InputError` that gives the file, the line and the cause. */
export async function readInventory(path: string): Promise<Inventory> {
  const sources = new Sources();
  const table = new HostTable();
  const { format, notes } = await readInto(path, table, sources);
  const hosts = table.hosts();
  if (hosts.length === 0) throw InputError.inFile(path, null, `no hosts in this ${format}`);
  return { hosts, files: [...sources.files], format, notes };
}
