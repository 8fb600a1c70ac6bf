import { InputError } from '../../shared/errors';
import type { Host } from '../../shared/host';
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

/** Rejects with an `InputError` that gives the file, the line and the cause. */
export async function readInventory(file: string): Promise<Inventory> {
  const sources = new Sources();
  const source = await sources.read(file);
  const table = new HostTable();
  const reader = FORMATS.find((candidate) => candidate.recognises(source)) ?? plainList;
  const format = await reader.read(source, table, sources);
  const hosts = table.hosts();
  if (hosts.length === 0) throw InputError.inFile(file, null, `no hosts in this ${format}`);
  return { hosts, files: [...sources.files], format };
}
