import { formatBytes, formatCount, formatDecimal } from '../../../shared/format';
import { Meter } from '../../ui/stat';
import type { Column } from '../../ui/table/column';
import { figureColumn } from '../../ui/table/figure-column';

type Read<Row> = (row: Row) => number | null;

const NEAR_LIMIT = 0.9;

/** A figure against its limit, and the limit by itself for exports. */
export function usageColumns<Row>(unit: 'Cores' | 'Bytes', used: Read<Row>, limit: Read<Row>): Column<Row>[] {
  const isCores = unit === 'Cores';
  const [formatUsed, formatLimit] = isCores ? [formatDecimal, formatCount] : [formatBytes, formatBytes];
  const formatWhole = (figure: number | null): string =>
    (Number.isInteger(figure) ? formatLimit : formatUsed)(figure);
  return [
    {
      id: `used${unit}`,
      header: isCores ? 'Cores used' : 'Memory used',
      width: isCores ? 172 : 190,
      numeric: true,
      sortKey: isCores ? 'P' : 'M',
      value: used,
      cell: (row) => (
        <Meter
          value={used(row)}
          max={limit(row)}
          tone={
            (used(row) ?? 0) > (limit(row) ?? Infinity) * (isCores ? 1.1 : NEAR_LIMIT) ? 'warning' : 'accent'
          }
        >
          {formatUsed(used(row))} <span className="muted">/ {formatWhole(limit(row))}</span>
        </Meter>
      ),
    },
    figureColumn({ id: `limit${unit}`, header: 'Limit', width: 0, hidden: true }, limit, formatLimit),
  ];
}
