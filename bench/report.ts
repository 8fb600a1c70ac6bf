import type { Tree } from './trees';

export interface Row {
  work: string;
  figure: string;
  /** The bound that the figure must keep, if it has one. */
  reach?: { words: string; holds: boolean };
}

export interface Trees {
  own: Tree;
  /** The commit given as `--against`. */
  other: Tree | null;
}

export type Benchmark = (trees: Trees) => AsyncGenerator<Row>;

export const atMost = (value: number, bound: number, unit = ''): Row['reach'] => ({
  words: `at most ${bound}${unit}`,
  holds: value <= bound,
});

export const quantile = (values: readonly number[], share: number): number =>
  values.toSorted((a, b) => a - b)[Math.floor(values.length * share)] ?? NaN;

export const median = (values: readonly number[]): number => quantile(values, 0.5);

export const ms = (seconds: number): string => `${Number((seconds * 1000).toPrecision(3))} ms`;

export function ratioRow(
  work: string,
  ours: number,
  peer: number,
  bound: number | null,
  show: (value: number) => string,
): Row {
  const ratio = ours / peer;
  const figure = `${show(ours)} beside ${show(peer)}: ${ratio.toPrecision(2)}x`;
  return bound === null ? { work, figure } : { work, figure, reach: atMost(ratio, bound, 'x') };
}

/** One figure of a run, beside the same figure of another commit's if there is one. */
export function comparer<Run>(
  own: Run,
  other: Run | null,
): (work: string, read: (run: Run) => number, show: (value: number) => string, bound: number | null) => Row {
  return (work, read, show, bound) =>
    other ? ratioRow(work, read(own), read(other), bound, show) : { work, figure: show(read(own)) };
}

export function printRow({ work, figure, reach }: Row): void {
  console.log(
    `| ${work} | ${figure} | ${reach ? `${reach.words}: ${reach.holds ? 'holds' : 'MISSED'}` : ''} |`,
  );
}
