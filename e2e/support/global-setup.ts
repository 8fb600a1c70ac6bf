import { ensureDisplay } from '../../scripts/setup/display';
import { ensureElectron } from '../../scripts/setup/electron';

export default function globalSetup(): Promise<() => void> {
  ensureElectron();
  return ensureDisplay();
}
