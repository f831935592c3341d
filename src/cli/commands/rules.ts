import { loadRules, warningsIn } from '../../rules/load';
import { parseRules } from '../../rules/parse';
import { installedHost } from '../../screener/node';
import { counted } from '../../text/labels';
import { readRuleFiles } from '../input';
import { complain, EXIT_CODES, print, printable } from '../output';

/** Checks every file, as it would load beside the built-in rules and the files before it. */
export async function checkRulesCommand(paths: string[]): Promise<number> {
  const taken = loadRules(installedHost().builtInRules);
  let exitCode = EXIT_CODES.PASS;
  const fail = (error: unknown): [] => {
    complain(error);
    exitCode = EXIT_CODES.error;
    return [];
  };
  for (const path of paths) {
    for (const file of await readRuleFiles(path).catch(fail)) {
      try {
        const rules = parseRules([file], undefined, taken);
        taken.push(...rules);
        for (const { message } of warningsIn([file])) complain(`Warning: ${message}`);
        print(printable(`${file.name}: ${counted(rules.length, 'rule')}, no errors.`));
      } catch (error) {
        fail(error);
      }
    }
  }
  return exitCode;
}
