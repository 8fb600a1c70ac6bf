import { useMemo } from 'react';
import type { InCluster } from '../../../shared/in-cluster';
import { useShowsAllClusters } from '../../client/use-session';
import type { Column } from './column';

const WIDTH = 80;

/** Takes the room from the columns that grow, so that the last one, with its button, stays in view. */
function narrowed<Row>(columns: readonly Column<Row>[]): Column<Row>[] {
  const shareOf = ({ grow = 0, wideOnly }: Column<Row>): number => (wideOnly ? 0 : grow);
  const total = columns.reduce((sum, column) => sum + shareOf(column), 0) || 1;
  return columns.map((column) => ({
    ...column,
    width: column.width - Math.ceil((WIDTH * shareOf(column)) / total),
  }));
}

/** Adds a first column where the rows are of several clusters. */
export function useClusterColumn<Row extends InCluster>(columns: readonly Column<Row>[]): Column<Row>[] {
  const showsAll = useShowsAllClusters();
  return useMemo(() => {
    const column: Column<Row> = {
      id: 'cluster',
      header: 'Cluster',
      width: WIDTH,
      sortable: false,
      value: ({ cluster }) => cluster ?? null,
    };
    return showsAll ? [column, ...narrowed(columns)] : [...columns];
  }, [columns, showsAll]);
}
