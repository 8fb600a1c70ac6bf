import type { Command } from 'commander';
import { NOT_MEASURED, plural } from '../../../shared/format';
import type { Host } from '../../../shared/host';
import { examples } from '../help';
import { print, printJson } from '../output';
import { tableLines, type Column } from '../table';

const SSH_PORT = 22;

const COLUMNS: Column<Host>[] = [
  { heading: 'NAME', text: (host) => host.name },
  { heading: 'ADDRESS', text: (host) => host.address },
  { heading: 'PORT', text: (host) => String(host.port ?? NOT_MEASURED), alignRight: true },
  { heading: 'USER', text: (host) => host.user ?? NOT_MEASURED },
  { heading: 'GROUPS', text: (host) => host.groups.join(',') },
];

async function showInventory(file: string, options: { json?: true }): Promise<void> {
  const { readInventory } = await import('../../../main/inventory/inventory');
  const { hosts } = await readInventory(file);
  if (options.json) printJson({ hosts: hosts.map((host) => ({ ...host, port: host.port ?? SSH_PORT })) });
  else print([...tableLines(hosts, COLUMNS), '', plural(hosts.length, 'host')]);
}

export function registerInventory(program: Command): void {
  program
    .command('inventory')
    .description('show the hosts and groups that a file holds, without connecting')
    .argument('<file>', 'a host list, Ansible inventory, slurm.conf or the like')
    .option('--json', 'print JSON')
    .addHelpText(
      'after',
      examples(
        ['inventory /etc/slurm/slurm.conf', 'Check how a file is read'],
        ['inventory <(ansible-inventory --list) --json', "Read another tool's output"],
      ),
    )
    .action(showInventory);
}
