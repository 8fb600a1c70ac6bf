#!/usr/bin/env node
import { CommanderError } from 'commander';
import { InputError, messageOf } from '../../shared/errors';
import { EXIT } from './exit-codes';
import { guardOutput, warn } from './output';
import { createProgram } from './program';

function exitCodeOf(error: unknown): number {
  // Commander has printed its own message.
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.clear : EXIT.badInput;
  warn(messageOf(error));
  return error instanceof InputError ? EXIT.badInput : EXIT.incomplete;
}

guardOutput((error) => {
  warn(`cannot write the output: ${error.message}`);
  process.once('exit', () => (process.exitCode = EXIT.incomplete));
});
process.on('uncaughtException', (error) => {
  warn(error.stack ?? error.message);
  process.exit(EXIT.incomplete);
});

// Setting the code, unlike exiting, lets a slow pipe take all of the output.
createProgram()
  .parseAsync()
  .catch((error: unknown) => (process.exitCode = exitCodeOf(error)));
