#!/usr/bin/env node
import { join } from 'node:path';
import { Command } from 'commander';
import { printable } from './output';
import { EXIT_CODES, type ScreenFlags, screenCommand } from './screen-command';

// Relative to the bundle in .output/cli, which shares the extension's models.
const folders = {
  builtInRules: join(import.meta.dirname, '../../rules'),
  models: join(import.meta.dirname, '../chrome-mv3/models'),
};

const program = new Command('page-canary')
  .description('Screens text for prompt injection.')
  .exitOverride(({ exitCode }) => process.exit(exitCode && EXIT_CODES.error));

program
  .command('screen')
  .description('screen a file, a text or standard input')
  .argument('[file]', 'a text file; standard input when left out')
  .option('-t, --text <text>', 'screen this text')
  .option('--json', 'print the report as JSON')
  .option('--jsonl <file>', 'read {"id","text"} lines and print one report for each')
  .option('--no-canary', 'use the built-in checks only')
  .option('--config <file>', 'a JSON file with any of the settings')
  .option('--rules <folder>', 'add the .nov files in this folder')
  .addHelpText('after', '\nExit codes: 0 PASS, 1 FLAG, 2 BLOCK, 3 error, 4 DEGRADED.')
  .action(async (file: string | undefined, flags: ScreenFlags) => {
    process.exitCode = await screenCommand(file, flags, folders);
  });

await program.parseAsync().catch((error: Error) => {
  console.error(`page-canary: ${printable(error.message)}`);
  process.exitCode = EXIT_CODES.error;
});
