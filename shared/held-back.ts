import type { HeldBack } from './contract/rogues';

const REACH: Record<HeldBack['from'], string> = {
  all: 'Kept from reaping',
  bulk: 'Kept out of bulk and automatic reaping',
  rules: 'Kept out of automatic reaping',
};

/** The gate's reason as a sentence. */
export function describeHeldBack({ from, why }: HeldBack): string {
  return `${REACH[from]}: ${why}`;
}
