import type { Command } from 'commander';
import { SSH_PORT } from '../../../main/config/inventory/host-table';
import { NOT_MEASURED, plural } from '../../../shared/format';
import type { Host, JumpHost } from '../../../shared/host';
import { examples } from '../help';
import { print, printJson, warn } from '../output';
import { tableLines, type Column } from '../table';

/** As `ssh -J` takes them. */
function spellJumps(jumps: JumpHost[]): string {
  const spell = ({ address, port, user }: JumpHost): string =>
    `${user === null ? '' : `${user}@`}${address.includes(':') ? `[${address}]` : address}${port === null ? '' : `:${port}`}`;
  return jumps.map(spell).join() || 'none';
}

const VIA: Column<Host> = { heading: 'VIA', text: ({ jumps }) => (jumps ? spellJumps(jumps) : NOT_MEASURED) };
const COLUMNS: Column<Host>[] = [
  { heading: 'NAME', text: (host) => host.name },
  { heading: 'ADDRESS', text: (host) => host.address },
  { heading: 'PORT', text: (host) => String(host.port ?? NOT_MEASURED), alignRight: true },
  { heading: 'USER', text: (host) => host.user ?? NOT_MEASURED },
  { heading: 'GROUPS', text: (host) => host.groups.join(',') },
];

function hostJson({ name, address, port, user, groups, identityFile, jumps }: Host): object {
  return {
    name,
    address,
    port: port ?? SSH_PORT,
    user,
    groups,
    ...(identityFile !== null && { identityFile }),
    ...(jumps && { proxyJump: spellJumps(jumps) }),
  };
}

async function showInventory(file: string, options: { json?: true }): Promise<void> {
  const { readInventory } = await import('../../../main/config/inventory/inventory');
  const { hosts, format, notes } = await readInventory(file);
  const columns = hosts.some(({ jumps }) => jumps) ? COLUMNS.toSpliced(-1, 0, VIA) : COLUMNS;
  if (options.json) printJson({ hosts: hosts.map(hostJson) });
  else print([...tableLines(hosts, columns), '', `${plural(hosts.length, 'host')} in this ${format}`]);
  for (const note of new Set([...notes, ...hosts.flatMap(({ hint }) => hint ?? [])])) warn(note);
}

export function registerInventory(program: Command): void {
  program
    .command('inventory')
    .description('show the hosts and groups that a file holds, without connecting')
    .argument('<file>', 'a host list, Ansible inventory or folder, slurm.conf or the like')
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
