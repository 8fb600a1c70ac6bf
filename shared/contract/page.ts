import { z } from 'zod';

export const pageInput = {
  offset: z.int().min(0).default(0),
  limit: z.int().min(0).max(10_000).default(200),
};

export interface Page<Row> {
  /** Rows in all, of which `rows` start at `offset`. */
  total: number;
  offset: number;
  rows: Row[];
}
