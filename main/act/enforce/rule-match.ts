import { groupBy } from '../../../shared/group-by';
import type { Holdings } from '../../../shared/node';
import type { ProcessView } from '../../../shared/process';
import { memoised } from '../../base/memoise';
import { namesUser } from '../../base/names-user';
import { listsNode } from '../../config/inventory/host-match';
import type { Rule } from '../../config/policy/enforcement-settings';
import { leavesOut, subjectOfRule } from '../../config/policy/query/where';
import type { JudgedNode } from '../../fleet/judged-node';
import { commandOf } from '../../fleet/trees/process-command';
import { rogueHoldingsOn } from '../../fleet/trees/rogue-holdings';
import { leadOf, type ProcessTree, ruleTreesOf } from '../../fleet/trees/rogue-trees';
import { ancestorsOf } from '../../node/model/ancestry';
import type { Process } from '../../node/model/snapshot';
import { allOf, type Decider, deciderOf } from '../../rules/query/decide';

type Root = Pick<ProcessView, 'user' | 'uid' | 'ageSeconds'> & Partial<Pick<ProcessView, 'reason'>>;

/** A rogue tree, or a branch of one, with the rule that decides on it or the reason that none does. */
export type RuledTree = { tree: ProcessTree; isWhole: boolean } & (
  | { rule: Rule; left?: undefined }
  | { rule: null; left: string }
);

/** A rule's conditions other than `where`: reason, owner and age are the root's, and use is that of all under it. */
export function fitsKeys(rule: Rule, root: Root, holdings: Holdings, names: readonly string[]): boolean {
  return (
    (rule.action === 'notify' || root.reason !== 'predates-allocation') &&
    (rule.reasons?.some((reason) => reason === root.reason) ?? true) &&
    (rule.hosts === undefined || listsNode(rule.hosts, names)) &&
    (rule.users?.some((user) => namesUser(user, root)) ?? true) &&
    root.ageSeconds * 1000 >= (rule.olderThan ?? 0) &&
    holdings.cpuPercent >= (rule.cpuPercent ?? 0) &&
    holdings.rssBytes >= (rule.memory ?? 0) &&
    (rule.gpu === undefined || rule.gpu === holdings.gpus > 0)
  );
}

export function isForRogues(rule: Rule): boolean {
  return ['rogues', 'flagged'].includes(subjectOfRule(rule));
}

/**
 * Shares a node's rogues out among the rules, in their order. A rule without `where` takes a tree from its root. One
 * with it takes each process that matches and what that has started, but no parent and no sibling; and nothing of a
 * tree that holds something which it leaves out.
 */
export function ruledTreesOf(node: JudgedNode, allRules: readonly Rule[]): RuledTree[] {
  const { snapshot } = node;
  if (!snapshot) return [];
  const { processes } = snapshot;
  const rules = allRules.filter(isForRogues);
  const holdingsOf = rogueHoldingsOn(node);
  const childrenOf = groupBy(processes.values(), ({ ppid }) => ppid);
  const decidersOf = memoised(({ where }: Rule): Record<'picks' | 'allows', Decider> => {
    const { clauses = [] } = where ?? {};
    const picking = clauses.filter((clause) => !leavesOut(clause));
    return {
      picks: deciderOf(picking, node, snapshot),
      allows: deciderOf(clauses.filter(leavesOut), node, snapshot),
    };
  });
  const branchOf = (head: Process, has: (process: Process) => boolean): Process[] => {
    const branch = new Set([head]);
    for (const { pid } of branch)
      for (const child of childrenOf.get(pid) ?? []) if (has(child)) branch.add(child);
    return [...branch];
  };

  return ruleTreesOf(node).flatMap((whole) => {
    const ruled: RuledTree[] = [];
    const free = new Set(whole.members);
    /** Their end could cost the work below them, on which an earlier rule is gentler or undecided. */
    const kept = new Map<Process, Rule>();
    const treeFrom = (root: Process): { tree: ProcessTree; isWhole: boolean } => {
      if (root === whole.root && free.size === whole.members.length) return { tree: whole, isWhole: true };
      const members = branchOf(root, (process) => free.has(process));
      const lead = leadOf(members);
      const tree = {
        ...whole,
        root,
        lead,
        members,
        command: commandOf(lead, node.mask),
        holdings: holdingsOf(members),
      };
      return { tree, isWhole: false };
    };
    const give = (part: RuledTree): void => {
      ruled.push(part);
      for (const member of part.tree.members) free.delete(member);
    };

    for (const rule of rules) {
      const { picks, allows } = decidersOf(rule);
      const family = rule.where?.clauses.some(leavesOut)
        ? branchOf(whole.root, ({ state }) => state !== 'Z')
        : [];
      const isAllowed = allOf(family, allows);
      if (isAllowed === false) continue;
      const tried = new Set<Process>();
      for (const head of whole.members) {
        if (!free.has(head) || tried.has(head) || (rule.action !== 'notify' && kept.has(head))) continue;
        const isPicked = picks(head);
        if (isPicked === false) continue;
        const branch = treeFrom(head);
        for (const member of branch.tree.members) tried.add(member);
        if (!fitsKeys(rule, node.view(head), branch.tree.holdings, node.names)) continue;
        const isDecided = isPicked && isAllowed;
        give(
          isDecided
            ? { ...branch, rule }
            : { ...branch, rule: null, left: `whether ${rule.name} matches it is not known yet` },
        );
        if (isDecided && rule.action === 'reap' && rule.for === 0) continue;
        for (const ancestor of ancestorsOf(processes, head)) kept.set(ancestor, rule);
      }
    }
    for (const head of whole.members) {
      if (!free.has(head)) continue;
      const above = kept.get(head);
      const left = above ? `it started something that ${above.name} decides on` : 'no rule matches it';
      give({ ...treeFrom(head), rule: null, left });
    }
    return ruled;
  });
}
