import { Search } from 'lucide-react';
import { type ComponentProps, type ReactElement, type ReactNode, useId, useRef } from 'react';
import { useCommands } from '../state/commands';
import { Keys } from './badge';
import './fields.css';

interface TextFieldProps extends Omit<ComponentProps<'input'>, 'onChange'> {
  label: string;
  hint?: ReactNode;
  value: string;
  onChange: (value: string) => void;
  action?: ReactNode;
}

export function TextField({ label, hint, onChange, action, ...rest }: TextFieldProps): ReactElement {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      <div className="row">
        <input
          id={id}
          className="input grow"
          spellCheck={false}
          onChange={(event) => onChange(event.target.value)}
          {...rest}
        />
        {action}
      </div>
      {hint !== undefined && <p className="muted small">{hint}</p>}
    </div>
  );
}

interface ChoiceProps<Value> {
  label: string;
  value: Value;
  options: readonly { value: Value; label: string }[];
  onChange: (value: Value) => void;
}

export function Select<Value extends string | number>({
  label,
  value,
  options,
  onChange,
}: ChoiceProps<Value>): ReactElement {
  return (
    <select
      className="input"
      aria-label={label}
      value={value}
      onChange={(event) => onChange(options[event.target.selectedIndex]?.value ?? value)}
    >
      {options.map((option) => (
        <option key={option.value} value={option.value}>
          {option.label}
        </option>
      ))}
    </select>
  );
}

export function Segmented<Value extends string | number>({
  label,
  value,
  options,
  onChange,
}: ChoiceProps<Value>): ReactElement {
  return (
    <fieldset className="segmented" aria-label={label}>
      {options.map((option) => (
        <button
          key={option.value}
          type="button"
          aria-pressed={option.value === value}
          onClick={() => onChange(option.value)}
        >
          {option.label}
        </button>
      ))}
    </fieldset>
  );
}

interface CheckboxProps {
  checked: boolean;
  onChange: (checked: boolean) => void;
  children: ReactNode;
}

export function Checkbox({ checked, onChange, children }: CheckboxProps): ReactElement {
  return (
    <label className="checkbox row">
      <input type="checkbox" checked={checked} onChange={(event) => onChange(event.target.checked)} />
      {children}
    </label>
  );
}

interface FilterInputProps {
  label: string;
  placeholder?: string;
  wide?: boolean;
  value: string;
  onChange: (value: string) => void;
}

/** `/` goes to it, Enter leaves it, and Esc clears it. */
export function FilterInput({
  label,
  placeholder = label,
  wide,
  value,
  onChange,
}: FilterInputProps): ReactElement {
  const input = useRef<HTMLInputElement>(null);
  useCommands('Table', [{ id: 'filter', title: label, keys: ['/'], run: () => input.current?.select() }]);
  return (
    <div className="filter input row" data-wide={wide}>
      <Search className="muted" />
      <input
        ref={input}
        type="search"
        className="grow"
        aria-label={label}
        placeholder={placeholder}
        spellCheck={false}
        value={value}
        onChange={(event) => onChange(event.target.value)}
        onKeyDown={({ key, currentTarget }) => {
          if (key === 'Escape') onChange('');
          if (key === 'Escape' || key === 'Enter' || key === 'ArrowDown') currentTarget.blur();
        }}
      />
      <Keys keys="/" />
    </div>
  );
}
