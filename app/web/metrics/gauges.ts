import { Gauge, Registry } from 'prom-client';

/** Null where the figure was not measured; such a series is left out. */
export type Sample = [labels: Record<string, string>, value: number | boolean | null | undefined];

export interface GaugeFamily {
  /** Without the `rackwarden_` prefix. */
  name: string;
  help: string;
  samples: Sample[];
}

export function gauge(name: string, help: string, samples: Sample[]): GaugeFamily {
  return { name, help, samples };
}

export function dividedBy(value: number | null | undefined, divisor: number): number | null {
  return value === null || value === undefined ? null : value / divisor;
}

export function exposition(families: GaugeFamily[]): Promise<string> {
  const registry = new Registry();
  for (const { name, help, samples } of families) {
    const measured = samples.filter(([, value]) => value !== null && value !== undefined);
    const [first] = measured;
    if (!first) continue;
    const labelNames = Object.keys(first[0]);
    const metric = new Gauge({ name: `rackwarden_${name}`, help, labelNames, registers: [registry] });
    for (const [labels, value] of measured) metric.set(labels, Number(value));
  }
  return registry.metrics();
}
