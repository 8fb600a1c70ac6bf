import { formatBytes, formatCount, formatDecimal } from '../../../shared/format';
import { Meter } from '../../ui/stat';
import type { Column } from '../../ui/table/column';
import { figureColumn } from '../../ui/table/figure-column';

type Read<Row> = (row: Row) => number | null;

/** `warnsAt` is a share of the limit. */
const UNITS = {
  Cores: { header: 'Cores used', width: 128, sortKey: 'P', warnsAt: 1.1 },
  Bytes: { header: 'Memory used', width: 164, sortKey: 'M', warnsAt: 0.9 },
  Gpus: { header: 'GPUs used', width: 104, sortKey: undefined, warnsAt: Infinity },
};

/** A figure against its limit, and the limit by itself for exports. */
export function usageColumns<Row>(
  unit: keyof typeof UNITS,
  used: Read<Row>,
  limit: Read<Row>,
  header = UNITS[unit].header,
): Column<Row>[] {
  const { width, sortKey, warnsAt } = UNITS[unit];
  const [formatUsed, formatLimit] =
    unit === 'Bytes' ? [formatBytes, formatBytes] : [formatDecimal, formatCount];
  const formatWhole = (figure: number | null): string =>
    (Number.isInteger(figure) ? formatLimit : formatUsed)(figure);
  return [
    {
      id: `used${unit}`,
      header,
      width,
      numeric: true,
      sortKey,
      value: used,
      cell: (row) =>
        unit === 'Gpus' && !limit(row) ? null : (
          <Meter
            value={used(row)}
            max={limit(row)}
            tone={(used(row) ?? 0) > (limit(row) ?? Infinity) * warnsAt ? 'warning' : 'accent'}
          >
            {formatUsed(used(row))} <span className="muted">/ {formatWhole(limit(row))}</span>
          </Meter>
        ),
    },
    figureColumn({ id: `limit${unit}`, header: 'Limit', width: 0, hidden: true }, limit, formatLimit),
  ];
}
