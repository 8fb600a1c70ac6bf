import type { Command } from 'commander';
import type { SavedCluster } from '../../../shared/contract/session';
import { describeTargets } from '../../../shared/describe-targets';
import { NOT_MEASURED } from '../../../shared/format';
import { examples } from '../help';
import { print, printJson, warn } from '../output';
import { type Column, tableLines } from '../table';

const COLUMNS: Column<SavedCluster>[] = [
  {
    heading: 'NAME',
    text: ({ name, spec, site }) => `${spec.name ?? name}${site?.isDefault ? ' (default)' : ''}`,
  },
  { heading: 'FROM', text: ({ site }) => (site ? `${site.file}:${site.line}` : 'the console') },
  { heading: 'POLICY', text: ({ spec }) => spec.policyFile ?? NOT_MEASURED },
  { heading: 'NODES', text: ({ spec }) => describeTargets(spec) },
];

async function listClusters({ json }: { json?: true }): Promise<void> {
  const [{ ClusterList }, { loadSite }, { defaultHome }] = await Promise.all([
    import('../../../main/engine/cluster-list'),
    import('../../../main/config/site/site-file'),
    import('../../../main/config/site/home'),
  ]);
  const home = defaultHome();
  const site = await loadSite(home);
  const { named, unreadable } = new ClusterList(home, site);
  for (const message of unreadable) warn(message);
  if (json) printJson({ clusters: named });
  else if (named.length > 0) print(tableLines(named, COLUMNS));
  else print(`No cluster has a name. Name them in ${site.files.join(' or ')}.`);
}

export function registerClusters(program: Command): void {
  program
    .command('clusters')
    .description('list the clusters of the site file, and those that the console has saved')
    .option('--json', 'print JSON')
    .addHelpText('after', examples(['clusters', 'See the names for --cluster, and check the site file']))
    .action(listClusters);
}
