import type { ReactElement } from 'react';
import type { Waste, WasteReport } from '../../../shared/contract/history';
import { formatCount, formatDecimal } from '../../../shared/format';
import { navigate } from '../../state/navigation';
import { EmptyState } from '../../ui/states';
import type { Column } from '../../ui/table/column';
import { DataTable } from '../../ui/table/data-table';
import { figureColumn } from '../../ui/table/figure-column';
import { linkColumn } from '../../ui/table/link-column';

type UserWaste = WasteReport['users'][number];
type NodeWaste = WasteReport['nodes'][number];

const WASTE_COLUMNS = [
  figureColumn<Waste>({ id: 'rogues', header: 'Rogues', width: 72 }, (row) => row.rogues, formatCount),
  figureColumn<Waste>(
    { id: 'coreHours', header: 'Core-hours', width: 98 },
    (row) => row.coreHours,
    formatDecimal,
  ),
  figureColumn<Waste>(
    { id: 'memoryGibHours', header: 'GiB-hours', width: 92 },
    (row) => row.memoryGibHours,
    formatDecimal,
  ),
  figureColumn<Waste>(
    { id: 'gpuHours', header: 'GPU-hours', width: 96 },
    (row) => row.gpuHours,
    formatDecimal,
  ),
];

const userOf = ({ user }: UserWaste): string => user;
const nodeOf = ({ node }: NodeWaste): string => node;
const openUser = ({ user }: UserWaste): void => navigate('users', user);
const openNode = ({ node }: NodeWaste): void => navigate('nodes', node);

const USER_COLUMNS: Column<UserWaste>[] = [
  linkColumn({ id: 'user', header: 'User', width: 110 }, userOf, openUser),
  ...WASTE_COLUMNS,
];
const NODE_COLUMNS: Column<NodeWaste>[] = [
  linkColumn({ id: 'node', header: 'Node', width: 110 }, nodeOf, openNode),
  ...WASTE_COLUMNS,
];

export function WasteTables({ report }: { report: WasteReport }): ReactElement {
  const empty = (
    <EmptyState title="No waste was recorded">Choose a longer period to look further back.</EmptyState>
  );
  return (
    <div className="pair">
      <DataTable
        label="Waste by user"
        toolbar={<h2>Waste by user</h2>}
        rows={report.users}
        columns={USER_COLUMNS}
        rowId={userOf}
        onOpen={openUser}
        maxRows={6}
        empty={empty}
      />
      <DataTable
        label="Waste by node"
        toolbar={<h2>Waste by node</h2>}
        rows={report.nodes}
        columns={NODE_COLUMNS}
        rowId={nodeOf}
        onOpen={openNode}
        maxRows={6}
        empty={empty}
      />
    </div>
  );
}
