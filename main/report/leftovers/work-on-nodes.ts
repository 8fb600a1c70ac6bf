import type { JudgedNode } from '../../fleet/judged-node';
import { shardQuery } from '../../fleet/shard-query';
import { ownersIn } from '../../rules/owners';

/** What runs on a node, as far as it bears on leftovers. */
export interface Work {
  /** The uids that have a process, and those of their owners. */
  running: number[];
  /** Those of them with a process in a job or a service. */
  placed: number[];
  /** The paths asked about that a command line names. */
  named: string[];
}

function mentions(args: string, path: string): boolean {
  return args.split(path).some((rest, index) => index > 0 && !/^[\w.-]/.test(rest));
}

export function workOn(
  { snapshot, judgements }: Pick<JudgedNode, 'snapshot' | 'judgements'>,
  paths: readonly string[],
): Work {
  const [running, placed, commands] = [new Set<number>(), new Set<number>(), new Set<string>()];
  const folders = [...new Set(paths.map((path) => path.slice(0, path.lastIndexOf('/') + 1)))];
  const ownerOf = snapshot && ownersIn(snapshot);
  judgements.forEach(({ verdict, reason }, process) => {
    const { uid, args } = process;
    if (uid === null || reason === 'protected') return;
    for (const each of [uid, ownerOf?.(process)?.uid ?? uid]) {
      running.add(each);
      if (verdict === 'managed' || reason === 'service') placed.add(each);
    }
    if (args && folders.some((folder) => args.includes(folder))) commands.add(args);
  });
  const text = [...commands].join('\n');
  return { running: [...running], placed: [...placed], named: paths.filter((path) => mentions(text, path)) };
}

export const leftoversWorkQuery = shardQuery(
  'leftovers.work',
  ({ nodes }, asked: [host: string, paths: string[]][]) =>
    asked.flatMap(([host, paths]): [string, Work][] => {
      const node = nodes.get(host);
      return node?.snapshot ? [[host, workOn(node, paths)]] : [];
    }),
);
