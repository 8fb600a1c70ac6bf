import type { Holdings } from '../../../shared/node';
import type { ProcessView } from '../../../shared/process';
import { listsNode } from '../../config/inventory/host-match';
import type { Rule } from '../../config/policy/enforcement-settings';

type Root = Pick<ProcessView, 'host' | 'user' | 'uid' | 'verdict' | 'reason' | 'ageSeconds' | 'flags'>;

/**
 * The first rule that fits a rogue tree: reason, owner and age are its root's, and use is the whole tree's.
 * What is not rogue fits only a rule that names its flag.
 */
export function ruleFor(
  rules: readonly Rule[],
  root: Root,
  holdings: Holdings,
  names: readonly string[] = [root.host],
): Rule | undefined {
  return rules.find(
    (rule) =>
      (rule.flags?.some((flag) => root.flags.includes(flag)) ?? root.verdict === 'rogue') &&
      (rule.action === 'notify' || root.reason !== 'predates-allocation') &&
      (rule.reasons?.some((reason) => reason === root.reason) ?? true) &&
      (rule.hosts === undefined || listsNode(rule.hosts, names)) &&
      (rule.users?.some((user) => user === root.user || user === String(root.uid)) ?? true) &&
      root.ageSeconds * 1000 >= (rule.olderThan ?? 0) &&
      holdings.cpuPercent >= (rule.cpuPercent ?? 0) &&
      holdings.rssBytes >= (rule.memory ?? 0) &&
      (rule.gpu === undefined || rule.gpu === holdings.gpus > 0),
  );
}
