import { create } from 'zustand';

const SHOWN_MS = 8000;

interface Toast {
  tone: 'ok' | 'warning';
  message: string;
}

export const useToasts = create<readonly Toast[]>(() => []);

export function showToast(tone: Toast['tone'], message: string): void {
  const toast = { tone, message };
  useToasts.setState((toasts) => [...toasts, toast], true);
  setTimeout(() => useToasts.setState((toasts) => toasts.filter((other) => other !== toast), true), SHOWN_MS);
}
