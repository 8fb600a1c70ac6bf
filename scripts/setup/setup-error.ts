/** Something is missing from this machine. The message says how to get it, and needs no stack trace. */
export class SetupError extends Error {
  override readonly name = 'SetupError';
}

export async function runScript(main: () => void | Promise<void>): Promise<void> {
  try {
    await main();
  } catch (error) {
    if (!(error instanceof SetupError)) throw error;
    console.error(error.message);
    process.exitCode = 1;
  }
}
