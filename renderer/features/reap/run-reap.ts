import type { ReapReport } from '../../../shared/contract/reap';
import type { Reply } from '../../../shared/contract/route';
import { callAsGiven } from '../../client/bridge';
import type { Input } from '../../client/routes';
import { send } from '../../client/send';
import { viewedCluster } from '../../state/navigation';

const LOOK_EVERY_MS = 1000;
const LOOKS = 120;

/** A new request. If its reply is lost, the engine is asked what became of it, and it is never sent again. */
export async function runReap(request: Omit<Input<'reap.run'>, 'requestId'>): Promise<Reply<ReapReport>> {
  const [requestId, cluster] = [crypto.randomUUID(), viewedCluster()];
  const reply = await send('reap.run', { ...request, requestId });
  if (reply.ok || reply.code !== 'unavailable') return reply;
  for (let looks = 0; looks < LOOKS; looks++) {
    await new Promise((resolve) => setTimeout(resolve, LOOK_EVERY_MS));
    const found = await callAsGiven('reap.lookUp', { requestId, cluster });
    if (found.ok && found.value) return { ok: true, value: found.value };
    if (found.ok)
      return {
        ok: false,
        code: 'failed',
        message: `The request did not arrive, and nothing was signalled: ${reply.message}`,
      };
  }
  return {
    ...reply,
    message: `The outcome is not known: ${reply.message}. The audit log has it as the request ${requestId}.`,
  };
}
