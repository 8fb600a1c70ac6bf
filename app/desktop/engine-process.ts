import { createEngine } from '../../main/engine/engine';
import { defaultHome } from '../../main/engine/home';
import { type FromEngine, READ_ONLY_FLAG, type ToEngine } from './engine-messages';

const engine = createEngine({
  home: defaultHome(),
  lifetime: 'standing',
  readOnly: process.argv.includes(READ_ONLY_FLAG),
});

async function handle(message: ToEngine): Promise<void> {
  if (message.kind === 'close') {
    await engine.close();
    process.exit(0);
  }
  const answer: FromEngine = { id: message.id, reply: await engine.dispatch(message.name, message.input) };
  process.parentPort.postMessage(answer);
}

process.parentPort.on('message', ({ data }) => void handle(data as ToEngine));
