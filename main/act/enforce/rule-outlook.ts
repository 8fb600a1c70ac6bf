import type { RuleOutlook } from '../../../shared/contract/enforcement';
import { plural } from '../../../shared/format';
import type { EnforcementSettings, Rule } from '../../config/policy/enforcement-settings';
import type { Fleet } from '../../fleet/fleet';
import { ruleTreesOf } from '../../fleet/trees/rogue-trees';
import { A_NOTICE, A_RULE, gate } from '../../rules/gate';
import { obstacleOn } from '../reap/reap-scope';
import type { Protections } from './protections';
import { ruleFor } from './rule-match';

/** By the same match and gate as automatic action, whatever the mode. Those that a rule takes come first. */
export async function outlookOf(
  fleet: Fleet,
  protections: Protections,
  rules: readonly Rule[],
): Promise<RuleOutlook[]> {
  await protections.wanted.update();
  const outlook = [...fleet.nodes.values()].flatMap((node) => {
    if (node.rogues.length === 0) return [];
    const protectionsOf = protections.on(node);
    return ruleTreesOf(node).map(({ root, members, holdings, user, command }): RuleOutlook => {
      const rule = ruleFor(rules, node.view(root), holdings, node.names);
      const tree = { id: node.idOf(root), host: node.host.name, user, command, processCount: members.length };
      if (!rule)
        return { ...tree, rule: null, ruleName: null, action: null, taken: 0, left: 'no rule matches it' };
      const reports = rule.action === 'notify';
      const obstacle = reports ? null : obstacleOn(node);
      const causes = members.flatMap(
        (member) => gate(reports ? A_NOTICE : A_RULE, protectionsOf(member))?.why ?? obstacle ?? [],
      );
      const { name: ruleName, action } = rule;
      return {
        ...tree,
        rule: rules.indexOf(rule),
        ruleName,
        action,
        taken: members.length - causes.length,
        left: causes[0] ?? null,
      };
    });
  });
  return outlook.sort((a, b) => Number(b.taken > 0) - Number(a.taken > 0));
}

/** What the admin should know before these settings take effect. */
export function cautionForRules(
  { mode, rules }: EnforcementSettings,
  outlook: readonly RuleOutlook[],
): string | null {
  if (rules.length === 0) return 'There are no rules then, so nothing happens without a click in any mode.';
  if (mode !== 'enforce') return null;
  const countFor = (wanted: Rule['action']): string =>
    plural(
      outlook.reduce((sum, { action, taken }) => sum + (action === wanted ? taken : 0), 0),
      'process',
    );
  return `The rules are enforced from then on. They reap ${countFor('reap')} at once, and warn the owners of ${countFor('warn')}.`;
}
