import type { ReactElement } from 'react';
import { create } from 'zustand';

/** The shell shows it, so that a dialog outlives the live row that opened it. */
export const useDialog = create<{ dialog: ReactElement | null }>(() => ({ dialog: null }));

export function openDialog(dialog: ReactElement): void {
  useDialog.setState({ dialog });
}

export function closeDialog(): void {
  useDialog.setState({ dialog: null });
}
