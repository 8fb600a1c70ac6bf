import { TriangleAlert } from 'lucide-react';
import type { ReactElement } from 'react';
import type { Query } from '../../client/use-query';
import { EmptyState, Loading } from '../states';

/** For a table that the engine filters: its field must stay on screen while the text is half typed or wrong. */
export function QueryNotice({
  query,
  children,
}: {
  query: Query<unknown>;
  children: ReactElement;
}): ReactElement {
  if (query.data !== undefined) return children;
  if (query.error === null) return <Loading />;
  return (
    <EmptyState icon={TriangleAlert} tone="warning" title={query.error}>
      Change the filter, or press Esc in it to clear it.
    </EmptyState>
  );
}
