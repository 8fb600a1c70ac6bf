/** Set as `data-tone`, which gives the element `--tone` and `--tone-soft`. */
export type Tone = 'neutral' | 'accent' | 'ok' | 'warning' | 'danger';
