import { create } from 'zustand';
import { persist } from 'zustand/middleware';

type Theme = 'system' | 'light' | 'dark';

export const useTheme = create<{ theme: Theme }>()(
  persist(() => ({ theme: 'system' as Theme }), { name: 'rackwarden.theme', version: 1 }),
);

export function setTheme(theme: Theme): void {
  useTheme.setState({ theme });
}

export function toggleTheme(): void {
  const { theme } = useTheme.getState();
  const dark = theme === 'system' ? matchMedia('(prefers-color-scheme: dark)').matches : theme === 'dark';
  setTheme(dark ? 'light' : 'dark');
}
