import type { RuleOutlook } from '../../../shared/contract/enforcement';
import { plural } from '../../../shared/format';
import type { EnforcementSettings, Rule } from '../../config/policy/enforcement-settings';
import type { Fleet } from '../../fleet/fleet';
import { A_NOTICE, A_RULE, gate } from '../../rules/gate';
import { obstacleOn } from '../reap/reap-scope';
import { flaggedWorkIn } from './flagged-work';
import { jobMatchesIn, type JobSource } from './job-rules';
import type { Protections } from './protections';
import { ruledTreesOf } from './rule-match';

async function outlookBeyondRogues(
  fleet: Fleet,
  protections: Protections,
  rules: readonly Rule[],
  jobs: JobSource,
): Promise<RuleOutlook[]> {
  const under = (rule: Rule): Pick<RuleOutlook, 'rule' | 'ruleName' | 'action'> => ({
    rule: rules.indexOf(rule),
    ruleName: rule.name,
    action: rule.action,
  });
  const [flagged, matches] = await Promise.all([
    flaggedWorkIn(fleet, rules),
    jobMatchesIn(fleet, rules, jobs),
  ]);
  const ofWork = flagged.flatMap(({ lead, host, user, command, processCount, rule: index }) => {
    const [rule, node] = [rules[index], fleet.nodes.get(host)];
    if (!rule || !node) return [];
    const left =
      gate(rule.action === 'notify' ? A_NOTICE : A_RULE, protections.ofUser(node, user))?.why ?? null;
    return {
      id: lead.id,
      host,
      user,
      command,
      processCount,
      ...under(rule),
      taken: left ? 0 : processCount,
      left,
    };
  });
  const ofJobs = matches.map(({ job: { id, hosts, user, name }, rule }) => ({
    id: `job ${id}`,
    job: id,
    host: hosts,
    user,
    command: `job ${id} (${name})`,
    processCount: 1,
    ...under(rule),
    taken: 1,
    left: null,
  }));
  return [...ofWork, ...ofJobs];
}

/** By the same match and gate as automatic action, whatever the mode. Those that a rule takes come first. */
export async function outlookOf(
  fleet: Fleet,
  protections: Protections,
  rules: readonly Rule[],
  jobs: JobSource,
): Promise<RuleOutlook[]> {
  const others = await outlookBeyondRogues(fleet, protections, rules, jobs);
  await protections.wanted.update();
  const outlook = [...fleet.nodes.values()].flatMap((node) => {
    if (node.rogues.length === 0) return [];
    const protectionsOf = protections.on(node);
    return ruledTreesOf(node, rules).map(
      ({ tree: { root, members, user, command }, rule, left }): RuleOutlook => {
        const tree = {
          id: node.idOf(root),
          host: node.host.name,
          user,
          command,
          processCount: members.length,
        };
        if (!rule) return { ...tree, rule: null, ruleName: null, action: null, taken: 0, left };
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
      },
    );
  });
  return [...outlook, ...others].sort((a, b) => Number(b.taken > 0) - Number(a.taken > 0));
}

/** What the admin should know before these settings take effect. */
export function cautionForRules(
  { mode, rules, escalation }: EnforcementSettings,
  outlook: readonly RuleOutlook[],
): string | null {
  if (rules.length + escalation.steps.length === 0)
    return 'There are no rules then, so nothing happens without a click in any mode.';
  if (mode !== 'enforce') return null;
  const countFor = (wanted: Rule['action']): string =>
    plural(
      outlook.reduce((sum, { action, taken }) => sum + (action === wanted ? taken : 0), 0),
      'process',
    );
  const limits = rules.some(({ limit }) => limit) ? ` They limit the owners of ${countFor('limit')}.` : '';
  return `The rules are enforced from then on. They reap ${countFor('reap')} at once, and warn the owners of ${countFor('warn')}.${limits}`;
}
