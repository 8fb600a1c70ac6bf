import { onTestFinished } from 'vitest';
import { createTransport, type TransportOptions } from '../../../main/node/transport/create-transport';
import { runScript } from '../../../main/node/transport/run-script';
import type { ConnectionError } from '../../../main/node/transport/transport';
import { type Host, hostNamed } from '../../../shared/host';
import type { Question } from '../../../shared/prompt';

export type Answerer = (question: Question) => string[] | null | Promise<string[] | null>;

export const trustAll: Answerer = (question) =>
  question.kind === 'host-keys' ? question.keys.map(({ fingerprint }) => fingerprint) : null;

/** A transport that ends with the test, and keeps the questions that it asked. */
export function startClient(options: Omit<TransportOptions, 'ask'>, answer: Answerer = () => null) {
  const questions: Question[] = [];
  const transport = createTransport({
    ...options,
    async ask(question) {
      questions.push(question);
      return answer(question);
    },
  });
  onTestFinished(() => transport.close());
  const connect = (name: string, host: Partial<Host> = {}) =>
    transport.connect({ ...hostNamed(name), ...host }, new AbortController().signal);

  /** `user@hostname` as the node tells it, or `kind: message` of the failure. */
  const visit = async (name: string, host: Partial<Host> = {}) => {
    try {
      const connection = await connect(name, host);
      const { stdout } = await runScript(connection, 'echo "$(id -un)@$(uname -n)"');
      connection.close();
      return stdout.trim();
    } catch (error) {
      return `${(error as ConnectionError).kind}: ${(error as Error).message}`;
    }
  };
  const visitAll = (names: string[]) => Promise.all(names.map((name) => visit(name)));
  return { transport, questions, connect, visit, visitAll };
}
