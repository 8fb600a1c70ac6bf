import type { HostTable } from '../host-table';
import type { Source, Sources } from '../source';
import { mapOf, parseJsonTree, textsOf, type Tree } from '../tree';
import { parseYamlTree } from '../yaml-tree';
import { readAnsibleTree, refusePlugin } from './ansible/tree';
import { readClusterShellTree } from './clustershell';
import type { Format } from './format';
import { addHostLines } from './plain-list';

const ANSIBLE_KEYS = ['hosts', 'children', 'vars', 'hostvars'];

function readTree(tree: Tree, file: string, table: HostTable, sources: Sources): string | Promise<string> {
  if (Array.isArray(tree.value)) {
    addHostLines(
      textsOf(tree).map((item) => ({ ...item, raw: item.text })),
      table,
    );
    return 'host list';
  }
  const top = mapOf(tree, 'an inventory');
  refusePlugin(top);
  const isAnsible = [...top.values()].some(
    ({ value }) => value instanceof Map && ANSIBLE_KEYS.some((key) => value.has(key)),
  );
  return isAnsible ? readAnsibleTree(tree, file, table, sources) : readClusterShellTree(tree, table);
}

export const json: Format = {
  recognises: ({ text }) => /^\s*(\{|\[\s*["{])/.test(text),
  read: (source, table, sources) => readTree(parseJsonTree(source), source.file, table, sources),
};

function isYaml({ lines: [first, ...rest] }: Source): boolean {
  if (!first) return false;
  if (/^(---(\s|$)|%YAML|- \S|plugin:\s|[\w.-]+:\s+[{&])/.test(first.text)) return true;
  const isKey = (text: string): boolean => /^["']?[\w.-]+["']?\s*:$/.test(text);
  return [first, ...rest].some(({ text }, index) => isKey(text) && /^(\s|- )/.test(rest[index]?.raw ?? ''));
}

export const yaml: Format = {
  recognises: isYaml,
  read: (source, table, sources) => readTree(parseYamlTree(source), source.file, table, sources),
};
