import { expandHostList } from '../../../shared/hosts/hostlist';
import type { Resources } from '../../../shared/scheduler';
import { figure, sizeInBytes } from '../resources';

/** The `Key=value` words of one of scontrol's lines. Free text comes last, so the first of a key counts. */
export function readPairs(line: string): Map<string, string> {
  const pairs = new Map<string, string>();
  for (const [, key = '', value = ''] of line.matchAll(/(?:^| )(\w+)=(\S*)/g)) {
    if (!pairs.has(key)) pairs.set(key, value === '(null)' ? '' : value);
  }
  return pairs;
}

export function readList(text: string | undefined): string[] {
  return text ? text.split(',') : [];
}

export function readNodeList(text: string | undefined): string[] {
  if (!text || text === '(null)') return [];
  return /[[,]/.test(text) ? expandHostList(text) : [text];
}

/** Times are asked for in epoch seconds. "N/A", "Unknown" and "NONE" are null. */
export function readTime(text: string | undefined): number | null {
  return figure(text, 1000) || null;
}

/** Trackable resources: "cpu=2,mem=1.50G,node=1,gres/gpu=1". */
export function readTres(text: string | undefined): Resources {
  const amount = (name: string): string | undefined =>
    readList(text)
      .find((item) => item.startsWith(`${name}=`))
      ?.slice(name.length + 1);
  return {
    cores: figure(amount('cpu')),
    memoryBytes: sizeInBytes(amount('mem')),
    gpus: figure(amount('gres/gpu')),
  };
}
