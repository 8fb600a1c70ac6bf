import { InputError } from '../../../../shared/errors';
import { plural } from '../../../../shared/format';
import { expandPattern } from '../../../../shared/hosts/host-pattern';
import type { HostTable } from '../host-table';
import { eachLine, type Line } from '../source';
import type { Format } from './format';

type Settings = ReadonlyMap<string, string>;

const SIGNATURE =
  /^((NodeName|PartitionName|ClusterName|SlurmctldHost|ControlMachine)\s*=|include\s+\S*[./])/i;
/** A value may be blank, as in `Nodes= Default=YES`. */
const SETTING = /(?<!\S)(\w+)\s*=(?:\s*"([^"]*)"|(\S+)|\s+([^\s=]+)(?!\S))?/g;

function settingsOf(text: string): Settings {
  return new Map(
    [...text.matchAll(SETTING)].map(([, key = '', inQuotes, close, apart]) => [
      key.toLowerCase(),
      inQuotes ?? close ?? apart ?? '',
    ]),
  );
}

const RECORD = /^(NodeName|NodeSet|PartitionName)\s*=/i;

/** A backslash escapes the next character, `#` included, or else continues the line. */
function contentOf({ raw }: Line): { text: string; continues: boolean } {
  let continues = false;
  const text = raw.replaceAll(/\\(?:\s*|\s+#.*)$|\\(.)|#.*/gs, (found, escaped?: string) => {
    continues ||= escaped === undefined && found.startsWith('\\');
    return escaped ?? '';
  });
  return { text, continues };
}

function joinContinued(lines: readonly Line[]): Line[] {
  const joined: Line[] = [];
  let open: Line | undefined;
  for (const line of lines) {
    const { text, continues } = contentOf(line);
    // A backslash that was left before a comment or a blank line must not join two records.
    const whole = open && !RECORD.test(line.text) ? open : { ...line, text: '' };
    whole.text += whole === open ? text : text.trimStart();
    if (whole !== open) joined.push(whole);
    open = continues ? whole : undefined;
  }
  return joined;
}

/** Reads the lines of one kind, each over the `DEFAULT` lines before it. */
function eachRecord(lines: readonly Line[], kind: string, read: (name: string, all: Settings) => void): void {
  const kept = ['nodeaddr', 'nodehostname', 'state', 'feature', 'features', 'nodes'];
  let defaults: Settings = new Map();
  eachLine(lines, ({ text }) => {
    if (!text.toLowerCase().startsWith(kind)) return;
    const own = settingsOf(text);
    const name = own.get(kind);
    if (name === undefined) return;
    const all = new Map([...defaults, ...[...own].filter(([key]) => kept.includes(key))]);
    if (name.toUpperCase() === 'DEFAULT') defaults = all;
    else read(name, all);
  });
}

/** One address a node, repeats kept; or one for all, where a machine runs several slurmd. */
function addressesOf(settings: Settings, nodeCount: number, table: HostTable): string[] {
  const terms: string[][] = [];
  table.names(settings.get('nodeaddr') ?? settings.get('nodehostname') ?? '', (term) => {
    const names = expandPattern(term);
    terms.push(names);
    return names;
  });
  const addresses = terms.flat();
  if (addresses.length > 1 && addresses.length < nodeCount)
    throw new InputError(`${plural(nodeCount, 'node')} but ${plural(addresses.length, 'address')}`);
  return addresses;
}

function readRecords(lines: readonly Line[], table: HostTable): void {
  const featuresOf = new Map<string, ReadonlySet<string>>();
  eachRecord(lines, 'nodename', (list, settings) => {
    if (settings.get('state')?.toUpperCase() === 'FUTURE') return;
    const names = table.names(list);
    const addresses = addressesOf(settings, names.length, table);
    const features = new Set((settings.get('features') ?? settings.get('feature'))?.split(','));
    for (const [index, name] of names.entries()) {
      if (featuresOf.has(name)) continue;
      featuresOf.set(name, features);
      table.add({ name, address: addresses[index] ?? addresses[0] });
    }
  });

  const everyNode = [...featuresOf.keys()];
  const nodeSets = new Map<string, string[]>();
  const addGroup = (group: string, settings: Settings): string[] => {
    const listed = table.names(settings.get('nodes') ?? '', (term) =>
      /^all$/i.test(term) ? everyNode : (nodeSets.get(term) ?? expandPattern(term)),
    );
    const feature = settings.get('feature');
    const featured =
      feature === undefined ? [] : everyNode.filter((name) => featuresOf.get(name)?.has(feature));
    if (feature !== undefined) table.spend(everyNode.length);
    const members = [...listed.filter((name) => featuresOf.has(name)), ...featured];
    for (const name of members) table.add({ name, groups: [group] });
    return members;
  };
  eachRecord(lines, 'nodeset', (name, settings) => nodeSets.set(name, addGroup(name, settings)));
  eachRecord(lines, 'partitionname', addGroup);
}

/** Partitions and node sets become groups. `Port` is slurmd's, and says nothing about SSH. */
export const slurmConf: Format = {
  recognises: ({ lines }) => lines.some(({ text }) => SIGNATURE.test(text)),
  async read(source, table, sources) {
    let cluster = '';
    const lines = await sources.withImports(source, ({ text }) => {
      cluster = /^ClusterName\s*=\s*"?([^\s"]+)/i.exec(text)?.[1]?.toLowerCase() ?? cluster;
      return /^include\s+"?([^\s"]+)/i.exec(text)?.[1]?.replaceAll('%c', cluster);
    });
    readRecords(joinContinued(lines), table);
    return 'slurm.conf';
  },
};
