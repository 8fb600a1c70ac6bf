import { join } from 'node:path';
import { CommanderError } from 'commander';
import { app, powerMonitor } from 'electron';
import { defaultHome } from '../../main/config/site/home';
import type { Call } from '../../shared/contract';
import { messageOf } from '../../shared/errors';
import { createDispatch } from './desktop-routes';
import { EngineHost } from './engine-host';
import { answerCalls, sendCommand } from './ipc';
import { type LaunchOptions, ownArguments, parseLaunchOptions } from './launch-options';
import { lockDown } from './lock-down';
import { installMenu } from './menu';
import { notifyOfRogues } from './notifications';
import { declareScheme, servePage } from './scheme';
import { createWindow } from './window';

function start(options: LaunchOptions): void {
  lockDown();
  servePage();
  const engine = new EngineHost(options);
  const call = engine.dispatch.bind(engine) as Call;
  const window = createWindow();
  answerCalls(window, createDispatch(window, engine));
  installMenu((command) => sendCommand(window, command));
  window.on('app-command', (_event, button) => {
    if (button === 'browser-backward' || button === 'browser-forward')
      sendCommand(window, button === 'browser-forward' ? 'forward' : 'back');
  });
  void notifyOfRogues(window, call);
  powerMonitor.on('resume', () => void call('fleet.reconnect', {}));
  app.once('will-quit', (event) => {
    event.preventDefault();
    void engine.close().finally(() => app.exit());
  });
}

try {
  const options = parseLaunchOptions(ownArguments(process.argv, !process.defaultApp));
  app.setPath('userData', join(defaultHome(), 'desktop'));
  declareScheme();
  void app.whenReady().then(() => start(options));
} catch (error) {
  const helped = error instanceof CommanderError && error.exitCode === 0;
  if (!helped) console.error(`rackwarden: ${messageOf(error).replace(/^error: /, '')}`);
  app.exit(helped ? 0 : 2);
}
