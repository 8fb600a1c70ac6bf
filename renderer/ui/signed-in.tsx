import { KeyRound, UserRound } from 'lucide-react';
import type { ReactElement } from 'react';
import type { Role } from '../../shared/access';
import type { SessionAccess } from '../../shared/contract/session';
import { Badge } from './badge';

const POWERS: Record<Role, string> = {
  owner: 'An owner sees and ends only their own processes.',
  viewer: 'A viewer looks, and changes nothing.',
  operator: 'An operator reaps, limits, snoozes and drains, but does not edit the policy.',
  admin: 'An admin may do everything.',
};

export function SignedIn({ access }: { access: SessionAccess }): ReactElement {
  const { signedIn, role, roles } = access;
  const differing = Object.entries(roles).filter(([, other]) => other !== role);
  const elsewhere = differing.map(([cluster, other]) => ` On ${cluster}: ${other}.`).join('');
  return (
    <Badge icon={signedIn?.as === 'person' ? UserRound : KeyRound} title={`${POWERS[role]}${elsewhere}`}>
      {signedIn ? `${signedIn.name}, ${role}` : role}
    </Badge>
  );
}
