import { type Figure, listFigures, UNIT_FORMATS } from '../../../shared/figures';
import type { Column } from './column';
import { figureColumn } from './figure-column';

/** A column for each of the figures that is declared with one. */
export function declaredColumns<Row, Name extends string>(
  figures: Record<Name, Figure>,
  read: (row: Row, name: Name) => number | null,
): Column<Row>[] {
  return listFigures(figures).flatMap(({ name, label, unit, column }) =>
    column
      ? [
          figureColumn<Row>(
            { id: name, header: label, ...column, hidden: column.width === 0 },
            (row) => read(row, name),
            UNIT_FORMATS[unit],
          ),
        ]
      : [],
  );
}
