export interface Row {
  work: string;
  figure: string;
  /** The bound that the figure must keep, if it has one. */
  reach?: { words: string; holds: boolean };
}

export const atMost = (value: number, bound: number, unit = ''): Row['reach'] => ({
  words: `at most ${bound}${unit}`,
  holds: value <= bound,
});

export const median = (values: readonly number[]): number =>
  values.toSorted((a, b) => a - b)[values.length >> 1] ?? NaN;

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

export function printRow({ work, figure, reach }: Row): void {
  console.log(
    `| ${work} | ${figure} | ${reach ? `${reach.words}: ${reach.holds ? 'holds' : 'MISSED'}` : ''} |`,
  );
}
