import type { LucideIcon } from 'lucide-react';
import type { ComponentProps, ReactElement, ReactNode } from 'react';
import './button.css';

interface ButtonProps extends ComponentProps<'button'> {
  variant?: 'default' | 'primary' | 'danger' | 'danger-quiet' | 'ghost';
  /** Small buttons fit in a table row. */
  small?: boolean;
  icon?: LucideIcon;
}

export function Button({
  variant = 'default',
  small,
  icon: Icon,
  children,
  ...rest
}: ButtonProps): ReactElement {
  return (
    <button type="button" className="button" data-variant={variant} data-small={small} {...rest}>
      {Icon && <Icon />}
      {children}
    </button>
  );
}

export function IconButton({
  label,
  ...rest
}: ButtonProps & { label: string; icon: LucideIcon }): ReactElement {
  return <Button variant="ghost" aria-label={label} title={label} data-icon-only {...rest} />;
}

/** Text that leads to another screen. */
export function Link({ onClick, children }: { onClick: () => void; children: ReactNode }): ReactElement {
  return (
    <button type="button" className="link truncate" onClick={onClick}>
      {children}
    </button>
  );
}
