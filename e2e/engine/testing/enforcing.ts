import { onTestFinished } from 'vitest';
import type { EventName } from '../../../shared/contract/enforcement';
import { waitFor, type Lab, type LabNode } from '../../lab';
import { openOperator, type Operator, type OperatorOptions } from './operator';

export const enforcing = (enforcement: object = {}) => ({
  enforcement: { mode: 'enforce', grace: '200ms', rules: [{ name: 'all', action: 'reap' }], ...enforcement },
});

/** An operator that ends with the test. */
export async function open(lab: Lab, options: OperatorOptions = {}) {
  const operator = await openOperator(lab, options);
  onTestFinished(operator.close);
  return operator;
}

export const sleeper = (node: LabNode, user: string) => node.daemon('exec sleep 1000', { user });

export const eventOf = ({ events }: Operator, name: EventName) =>
  waitFor(name, () => events.find(({ event }) => event === name));

export const status = (operator: Operator) => operator.call('enforcement.status', {});
