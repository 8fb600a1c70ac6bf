import { z } from 'zod';

/** A page is of one moment, so an export asks for one that holds everything. */
export const MAX_PAGE = 250_000;

export const pageInput = {
  offset: z.int().min(0).default(0),
  limit: z.int().min(0).max(MAX_PAGE).default(200),
};

export interface Page<Row> {
  /** Rows in all, of which `rows` start at `offset`. */
  total: number;
  offset: number;
  rows: Row[];
}
