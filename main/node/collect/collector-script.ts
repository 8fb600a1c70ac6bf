import { quote } from 'shlex';
import { buildScript } from '../transport/script';
import argsReader from './args-reader.awk?raw';
import collector from './collector.sh?raw';
import facts from './facts.awk?raw';
import lookups from './lookups.sh?raw';
import { COLLECTOR_PURPOSE } from './protocol';
import sampler from './sampler.awk?raw';
import text from './text.awk?raw';

// Comments and indents would cross every link and show in every node's ps.
const compact = (source: string): string => source.replace(/^\s*(#.*\n\s*)*/gm, '');

const body = [
  `facts=${quote(compact(facts))}`,
  `sampler=${quote(compact(text + sampler))}`,
  `args_reader=${quote(compact(text + argsReader))}`,
  compact(lookups),
  compact(collector),
].join('\n');

/** The collector ends itself after between one and two times `patienceSeconds` without a request. */
export function collectorScript(marker: string, patienceSeconds: number): string {
  return buildScript(COLLECTOR_PURPOSE, { marker, patience: String(Math.ceil(patienceSeconds)) }, body);
}
