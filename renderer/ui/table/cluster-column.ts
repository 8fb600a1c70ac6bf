import { useMemo } from 'react';
import type { InCluster } from '../../../shared/in-cluster';
import { useShowsAllClusters } from '../../client/use-session';
import type { Column } from './column';

/** Adds a first column where the rows are of several clusters. */
export function useClusterColumn<Row extends InCluster>(columns: readonly Column<Row>[]): Column<Row>[] {
  const showsAll = useShowsAllClusters();
  return useMemo(() => {
    const column: Column<Row> = {
      id: 'cluster',
      header: 'Cluster',
      width: 80,
      sortable: false,
      value: ({ cluster }) => cluster ?? null,
    };
    return showsAll ? [column, ...columns] : [...columns];
  }, [columns, showsAll]);
}
