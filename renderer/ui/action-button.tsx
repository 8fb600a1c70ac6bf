import type { ComponentProps, ReactElement, ReactNode } from 'react';
import type { RouteName } from '../../shared/contract';
import { type InCluster, splitQualified } from '../../shared/in-cluster';
import type { Input } from '../client/routes';
import { sendOrWarn } from '../client/send';
import { useRefusal } from '../client/use-role';
import { Button } from './button';

/** A button that leads to a route. Where the engine would refuse that, it is disabled and says why. */
export function RouteButton({
  route,
  cluster,
  disabled,
  title,
  ...rest
}: ComponentProps<typeof Button> & InCluster & { route: RouteName }): ReactElement {
  const refusal = useRefusal(route, cluster);
  return <Button {...rest} disabled={refusal !== null || disabled} title={refusal ?? title} />;
}

interface ActionButtonProps<Name extends RouteName> {
  route: Name;
  input: Input<Name>;
  children: ReactNode;
}

/** For an action that needs no dialog. */
export function ActionButton<Name extends RouteName>({
  route,
  input,
  children,
}: ActionButtonProps<Name>): ReactElement {
  const { id, ids, cluster }: InCluster & { id?: string; ids?: string[] } = input as object;
  return (
    <RouteButton
      small
      route={route}
      cluster={cluster ?? splitQualified(id ?? ids?.[0] ?? '').cluster}
      onClick={() => void sendOrWarn(route, input)}
    >
      {children}
    </RouteButton>
  );
}
