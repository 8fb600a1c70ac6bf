import { RE2JS } from 're2js';
import type { ExemptCommand, Exemptions, Policy } from './policy';

type PlainPattern = [source: string, flags: number];

/** A policy as it crosses to another thread, which compiled patterns cannot. */
export interface PlainPolicy extends Omit<Policy, 'exempt'> {
  exempt: Omit<Exemptions, 'commands' | 'patterns'> & {
    commands: (Omit<ExemptCommand, 'pattern'> & { pattern: PlainPattern | null })[];
  };
}

export function plainPolicyOf(policy: Policy): PlainPolicy {
  const { patterns: _, commands, ...exempt } = policy.exempt;
  const plain = commands.map(({ pattern, ...command }) => ({
    ...command,
    pattern: pattern && ([pattern.pattern(), pattern.flags()] satisfies PlainPattern),
  }));
  return { ...policy, exempt: { ...exempt, commands: plain } };
}

export function policyFromPlain(policy: PlainPolicy): Policy {
  const commands = policy.exempt.commands.map(({ pattern, ...command }) => ({
    ...command,
    pattern: pattern && RE2JS.compile(...pattern),
  }));
  const patterns = commands.flatMap(({ pattern }) => pattern ?? []);
  return { ...policy, exempt: { ...policy.exempt, commands, patterns } };
}
