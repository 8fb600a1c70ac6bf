import { contextBridge, ipcRenderer } from 'electron';
import type { Reply } from '../../shared/contract/route';
import { CALL_CHANNEL, COMMAND_CHANNEL, type DesktopBridge, type MenuCommand } from '../../shared/ipc';

const bridge: DesktopBridge = {
  call: async (name, input) => JSON.parse(await bridge.callForJson(name, input)) as Reply<unknown>,
  callForJson: (name, input) => ipcRenderer.invoke(CALL_CHANNEL, name, input),
  // The listener never gets the event, which would hand the page `ipcRenderer` itself.
  onCommand: (listener) =>
    void ipcRenderer.on(COMMAND_CHANNEL, (_event, command: MenuCommand) => listener(command)),
};

contextBridge.exposeInMainWorld('rackwarden', bridge);
