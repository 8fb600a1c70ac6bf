import { deserialize, serialize } from 'node:v8';
import { mapInTurns } from './waiting';

const ITEMS_A_PIECE = 500;

/** A long list on its way to another thread. As one message, reading it would stop that thread for as long. */
export interface PackedList<Item> {
  pieces: Uint8Array[];
  /** Never set; it carries the type. */
  item?: Item;
}

export function pack<Item>(items: readonly Item[]): PackedList<Item> {
  const pieces: Uint8Array[] = [];
  for (let start = 0; start < items.length; start += ITEMS_A_PIECE)
    pieces.push(serialize(items.slice(start, start + ITEMS_A_PIECE)));
  return { pieces };
}

export async function unpack<Item>({ pieces }: PackedList<Item>): Promise<Item[]> {
  return (await mapInTurns(pieces, (piece) => deserialize(piece) as Item[])).flat();
}
