import type { ReactElement, ReactNode } from 'react';
import type { Input, RouteName } from '../client/routes';
import { sendOrWarn } from '../client/send';
import { useReadOnly } from '../client/use-session';
import { Button } from './button';

interface ActionButtonProps<Name extends RouteName> {
  route: Name;
  input: Input<Name>;
  children: ReactNode;
}

/** For an action that needs no dialog. A read-only console has it disabled. */
export function ActionButton<Name extends RouteName>({
  route,
  input,
  children,
}: ActionButtonProps<Name>): ReactElement {
  const readOnly = useReadOnly();
  return (
    <Button small disabled={readOnly} onClick={() => void sendOrWarn(route, input)}>
      {children}
    </Button>
  );
}
