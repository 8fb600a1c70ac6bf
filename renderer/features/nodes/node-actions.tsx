import { Ban, ChevronDown, Gauge, Play, Stethoscope, Wrench, OctagonAlert } from 'lucide-react';
import type { ReactElement } from 'react';
import type { NodeSummary } from '../../../shared/node';
import { useQuery } from '../../client/use-query';
import { useReadOnly } from '../../client/use-session';
import { useCommands } from '../../state/commands';
import { openDialog } from '../../state/dialog';
import { navigate } from '../../state/navigation';
import { Button } from '../../ui/button';
import { Menu } from '../../ui/menu';
import { openLimitDialog } from '../limits/limit-dialog';
import { DrainDialog, MaintenanceDialog, ResumeDialog } from '../reap/node-action-dialogs';
import { openReapDialog } from '../reap/reap-dialog';

/** What can be done to a node, or to a set of them, as a menu and as commands. */
export function NodeActions({ nodes }: { nodes: readonly NodeSummary[] }): ReactElement {
  const hosts = nodes.map(({ name }) => name);
  const drained = nodes.filter(({ drainReason }) => typeof drainReason === 'string');
  const readOnly = useReadOnly();
  const canDrain = useQuery('fleet.summary', {}).data?.schedulers.some((status) => status.canDrain) ?? false;
  const items = [
    {
      id: 'node.reap',
      title: hosts.length === 1 ? 'Reap its rogues…' : 'Reap their rogues…',
      icon: OctagonAlert,
      keys: ['R'],
      danger: true,
      disabled: readOnly,
      run: () => openReapDialog({ selection: { kind: 'rogues', hosts: hosts.join(',') } }),
    },
    {
      id: 'node.limit',
      title: 'Limit a user…',
      icon: Gauge,
      disabled: readOnly,
      run: () => openLimitDialog({ hosts }),
    },
    {
      id: 'node.drain',
      title: 'Drain…',
      icon: Ban,
      keys: ['D'],
      disabled: readOnly || !canDrain,
      run: () => openDialog(<DrainDialog hosts={hosts} />),
    },
    {
      id: 'node.resume',
      title: 'Resume scheduling…',
      icon: Play,
      disabled: readOnly || !canDrain || drained.length === 0,
      run: () => openDialog(<ResumeDialog drained={drained} />),
    },
    {
      id: 'node.maintenance',
      title: 'Start maintenance…',
      icon: Wrench,
      disabled: readOnly,
      run: () => openDialog(<MaintenanceDialog hosts={hosts} />),
    },
    {
      id: 'node.doctor',
      title: 'Run the doctor',
      icon: Stethoscope,
      disabled: false,
      run: () => navigate('doctor', hosts.join(' ')),
    },
  ];
  useCommands(
    'Node',
    items.filter(({ disabled }) => !disabled),
  );
  return (
    <Menu
      items={items}
      trigger={
        <Button>
          Node actions <ChevronDown />
        </Button>
      }
    />
  );
}
