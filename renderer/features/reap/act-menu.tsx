import { ChevronDown } from 'lucide-react';
import type { ReactElement } from 'react';
import { Button } from '../../ui/button';
import { Menu, type MenuItem } from '../../ui/menu';
import type { Obstacle } from './obstacle';

export interface ActMenuProps {
  manners: readonly MenuItem[];
  obstacle: Obstacle | null;
}

export function ActMenu({ manners, obstacle }: ActMenuProps): ReactElement {
  return (
    <Menu
      items={manners}
      trigger={
        <Button disabled={obstacle !== null}>
          Act <ChevronDown />
        </Button>
      }
    />
  );
}
