import type { ReactElement } from 'react';
import { SIGNALS } from '../../../shared/contract/reap';
import { Select } from '../../ui/fields';
import { type Manner, MANNERS, type MannerSettings } from './manner';

const MANNER_OPTIONS = Object.entries(MANNERS).map(([value, { title }]) => ({
  value: value as Manner,
  label: title,
}));
const SIGNAL_OPTIONS = SIGNALS.map((value) => ({ value, label: value }));

const FIGURES: Partial<
  Record<Manner, { key: 'graceSeconds' | 'warnMinutes' | 'nice'; label: string; min: number; max: number }>
> = {
  strict: { key: 'graceSeconds', label: 'Grace in seconds', min: 0, max: 3600 },
  graceful: { key: 'warnMinutes', label: 'Notice in minutes', min: 1, max: 10_080 },
  renice: { key: 'nice', label: 'Nice value', min: -20, max: 19 },
};

interface MannerFieldsProps {
  settings: MannerSettings;
  onChange: (settings: MannerSettings) => void;
}

export function MannerFields({ settings, onChange }: MannerFieldsProps): ReactElement {
  const figure = FIGURES[settings.manner];
  return (
    <div className="stack tight">
      <div className="row">
        <Select
          label="Action"
          value={settings.manner}
          options={MANNER_OPTIONS}
          onChange={(manner) => onChange({ ...settings, manner })}
        />
        {settings.manner === 'signal' && (
          <Select
            label="Signal"
            value={settings.signal}
            options={SIGNAL_OPTIONS}
            onChange={(signal) => onChange({ ...settings, signal })}
          />
        )}
        {figure && (
          <label className="row">
            <span className="muted">{figure.label}</span>
            <input
              type="number"
              className="input number-field"
              required
              min={figure.min}
              max={figure.max}
              value={settings[figure.key]}
              onChange={(event) => onChange({ ...settings, [figure.key]: event.target.value })}
            />
          </label>
        )}
      </div>
      <p className="muted">{MANNERS[settings.manner].effect}</p>
    </div>
  );
}
