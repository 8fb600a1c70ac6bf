import type { HostTable } from '../host-table';
import type { Source, Sources } from '../source';

export interface Format {
  /** Goes by content. It may throw an `InputError` where the content could be read in two ways. */
  recognises(source: Source): boolean;
  /** Adds the hosts, and returns what people call this kind of file. */
  read(source: Source, table: HostTable, sources: Sources): string | Promise<string>;
}
