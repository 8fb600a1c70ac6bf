import { Pin, PinOff } from 'lucide-react';
import type { ReactElement } from 'react';
import { Button } from '../../ui/button';
import { type Tracked, useTracking } from './tracking';

export function TrackButton({ item, small }: { item: Tracked; small?: boolean }): ReactElement {
  const { isTracked, toggle } = useTracking();
  const tracked = isTracked(item);
  return (
    <Button
      small={small}
      variant={small ? 'ghost' : 'default'}
      icon={tracked ? PinOff : Pin}
      onClick={() => toggle(item)}
    >
      {tracked ? 'Untrack' : small ? 'Track' : 'Track on the dashboard'}
    </Button>
  );
}
