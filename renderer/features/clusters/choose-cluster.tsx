import { Server } from 'lucide-react';
import type { ReactElement } from 'react';
import { useSession } from '../../client/use-session';
import { useNavigation } from '../../state/address-bar';
import { showCluster } from '../../state/navigation';
import { Button } from '../../ui/button';
import { EmptyState } from '../../ui/states';
import './clusters.css';

/** In place of a screen that shows one cluster at a time. */
export function ChooseCluster(): ReactElement {
  const screen = useNavigation(({ place }) => place.screen);
  const choices = useSession().data?.clusters?.map((name) => (
    <Button key={name} onClick={() => showCluster(name, screen)}>
      {name}
    </Button>
  ));
  return (
    <EmptyState
      icon={Server}
      title="Which cluster?"
      action={<div className="row cluster-choices">{choices}</div>}
    >
      This screen shows one cluster at a time.
    </EmptyState>
  );
}
