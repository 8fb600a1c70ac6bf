import type { EventName } from '../../../shared/contract/enforcement';
import { waitFor, type LabNode } from '../../lab';
import type { Operator } from './operator';

export const enforcing = (enforcement: object = {}) => ({
  enforcement: { mode: 'enforce', grace: '200ms', rules: [{ name: 'all', action: 'reap' }], ...enforcement },
});

export const sleeper = (node: LabNode, user: string) => node.daemon('exec sleep 1000', { user });

export const eventOf = ({ events }: Operator, name: EventName) =>
  waitFor(name, () => events.find(({ event }) => event === name));

export const status = (operator: Operator) => operator.call('enforcement.status', {});
