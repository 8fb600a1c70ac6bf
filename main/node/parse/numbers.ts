/** Null for anything but a plain decimal number, such as `-`, `max` or nothing. */
export function parseNumber(text: string | undefined): number | null {
  return text !== undefined && /^-?\d{1,20}(\.\d+)?$/.test(text) ? Number(text) : null;
}

export function scaled(value: number | null, factor: number): number | null {
  return value === null ? null : value * factor;
}

export function sumOfBoth(first: number | null, second: number | null): number | null {
  return first === null || second === null ? null : first + second;
}
