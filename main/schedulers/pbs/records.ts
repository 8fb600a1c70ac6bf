import type { Resources } from '../../../shared/scheduler';
import { figure, sizeInBytes } from '../resources';

export interface PbsRecord {
  name: string;
  attributes: Map<string, string>;
}

/** Reads the long form of qstat, pbsnodes and pbs_rstat: a title such as "Job Id: 7.head", then `key = value` lines. */
export function readRecords(text: string, title: string): PbsRecord[] {
  const records: PbsRecord[] = [];
  for (const line of text.split('\n')) {
    const [, key, value = ''] = /^ *([\w.-]+) = ?(.*)$/s.exec(line) ?? [];
    const attributes = records.at(-1)?.attributes;
    if (key !== undefined && attributes !== undefined) {
      if (!attributes.has(key)) attributes.set(key, value);
    } else if (line.startsWith(title) && /^\S+$/.test(line.slice(title.length))) {
      records.push({ name: line.slice(title.length), attributes: new Map() });
    } else if (line.trim() !== '' && attributes === undefined) {
      throw new Error(`expected PBS's long form, not: ${line.slice(0, 80)}`);
    }
  }
  return records;
}

/** "Fri Dec 25 17:07:20 2026", asked for in UTC. */
export function readTime(text: string | undefined): number | null {
  return (text && Date.parse(`${text} UTC`)) || null;
}

export function readResources({ attributes }: PbsRecord, group: string): Resources {
  return {
    cores: figure(attributes.get(`${group}.ncpus`)),
    memoryBytes: sizeInBytes(attributes.get(`${group}.mem`)),
    gpus: figure(attributes.get(`${group}.ngpus`)),
  };
}

/** "(n01[0]:ncpus=4+n01[1]:ncpus=4)+(n02:ncpus=8)" */
export function readVnodeNames(text: string | undefined): string[] {
  return (text ?? '').split('+').flatMap((chunk) => /^\(?([^:()]+)/.exec(chunk)?.[1] ?? []);
}

/** "77[3].head.site" is job "77[3]", as in its cgroup. */
export function jobNumber(id: string): string {
  return id.replace(/[./].*/s, '');
}

/** "u2001@login1" */
export function withoutHost(user: string): string {
  return user.replace(/@.*/s, '');
}
