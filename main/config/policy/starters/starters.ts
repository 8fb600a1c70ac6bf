import { isMap, isNode, isScalar, isSeq, parseDocument } from 'yaml';
import type { Starter } from '../../../../shared/contract/policy';
import { type Change, inline } from '../yaml-splice';
import compute from './compute.yaml?raw';
import gpuLab from './gpu-lab.yaml?raw';
import login from './login.yaml?raw';

const TEXTS: Record<Starter, string> = { compute, login, 'gpu-lab': gpuLab };

/** A whole policy file, with its comments. */
export function starterText(starter: Starter, loginHosts?: string): string {
  const text = TEXTS[starter];
  return loginHosts === undefined ? text : text.replace("'login[1-2]'", () => inline(loginHosts));
}

type Written = Partial<Record<string, unknown>> | null | undefined;

const commentOf = (...nodes: unknown[]): string =>
  nodes.map((node) => (isNode(node) ? (node.commentBefore ?? '') : '')).join('');

/** What a starter adds to a policy, each part with its comment. Keys that are set and rules of the same name stay. */
export function starterChanges(text: string, policy: unknown): { change: Change; note: string }[] {
  const document = parseDocument(text);
  const walk = (
    node: unknown,
    path: string[],
    own: unknown,
    note: string,
  ): ReturnType<typeof starterChanges> => {
    if (isMap(node)) {
      return node.items.flatMap(({ key, value }, index) => {
        const name = String(isScalar(key) ? key.value : key);
        // The comment above a block's first line belongs to the block.
        const comment = commentOf(index === 0 && node, key);
        return walk(value, [...path, name], (own as Written)?.[name], comment);
      });
    }
    if (!isNode(node)) return [];
    if (isSeq(node) && path.at(-1) === 'rules') {
      const names = [own ?? []].flat().map((rule) => (rule as Written)?.name);
      return node.items.filter(isMap).flatMap((rule, index) => {
        const change = { path, mode: 'append', value: rule.toJS(document) as unknown } as const;
        return names.includes(rule.get('name'))
          ? []
          : [{ change, note: commentOf(index === 0 && node, rule) }];
      });
    }
    const value: unknown = node.toJS(document);
    if (own === undefined || own === null) return [{ change: { path, mode: 'set', value }, note }];
    return path.at(-1) === 'hosts' ? [{ change: { path, mode: 'append', value }, note: '' }] : [];
  };
  return walk(document.contents, [], policy, '');
}
