import { defaultHome } from '../../main/config/site/home';
import { createEngine } from '../../main/engine/engine';
import { AttachableEngine } from './attachable-engine';
import { type FromEngine, READ_ONLY_FLAG, type ToEngine } from './engine-messages';

const readOnly = process.argv.includes(READ_ONLY_FLAG);
const engine = new AttachableEngine(
  createEngine({
    home: defaultHome(),
    lifetime: 'standing',
    readOnly,
    workerFile: new URL('worker.js', import.meta.url),
  }),
  readOnly,
);

async function handle(message: ToEngine): Promise<void> {
  if (message.kind === 'close') {
    await engine.close();
    process.exit(0);
  }
  const reply = await engine.dispatch(message.name, message.input);
  const answer: FromEngine = { id: message.id, ok: reply.ok, json: JSON.stringify(reply) };
  process.parentPort.postMessage(answer);
}

process.parentPort.on('message', ({ data }) => void handle(data as ToEngine));
