const PREFIX = 'policy:';

/** Who the audit log and notices name for what a rule of the policy does. */
export function operatorOfRule(name: string): string {
  return `${PREFIX}${name}`;
}

export function describeOperator(operator: string): string {
  return operator.startsWith(PREFIX) ? `the rule "${operator.slice(PREFIX.length)}"` : operator;
}
