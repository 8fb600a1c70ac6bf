import { Shield } from 'lucide-react';
import type { ReactElement } from 'react';
import type { HeldBack, ProtectionKind } from '../../../shared/contract/rogues';
import { printable } from '../../../shared/format';
import { describeHeldBack } from '../../../shared/held-back';
import { Badge } from '../../ui/badge';

const WORDS: Partial<Record<ProtectionKind, string>> = {
  policy: 'Other policy',
  caution: 'Caution',
  'login-node': 'Login node?',
  maintenance: 'Maintenance',
  reprieve: 'Spared',
  warning: 'Warned',
  'warned-tree': 'Warned',
  survived: 'Survived',
  respawn: 'Comes back',
  escalation: 'Escalation',
};

export function HeldBackBadge({ heldBack }: { heldBack: HeldBack }): ReactElement {
  return (
    <Badge icon={Shield} title={printable(describeHeldBack(heldBack))}>
      {WORDS[heldBack.kind] ?? 'Held'}
    </Badge>
  );
}
