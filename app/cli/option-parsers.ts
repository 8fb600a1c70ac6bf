import { InvalidArgumentError } from 'commander';

export function numberBetween(least: number, most: number): (text: string) => number {
  return (text) => {
    const value = /^[-+]?(\d+\.?\d*|\.\d+)$/.test(text) ? Number(text) : NaN;
    if (value >= least && value <= most) return value;
    throw new InvalidArgumentError(`Give a number from ${least} to ${most}.`);
  };
}

export function integerBetween(least: number, most: number): (text: string) => number {
  return (text) => {
    const value = numberBetween(least, most)(text);
    if (Number.isInteger(value)) return value;
    throw new InvalidArgumentError('Give a whole number.');
  };
}

export function repeated(text: string, earlier: string[] = []): string[] {
  return [...earlier, text];
}

/** A second value would silently replace the first, and an empty one is usually an unset shell variable. */
export function once(text: string, earlier?: string): string {
  if (earlier !== undefined) throw new InvalidArgumentError('Give this option only once.');
  if (text.trim() === '') throw new InvalidArgumentError('It is empty.');
  return text;
}
