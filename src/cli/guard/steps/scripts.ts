import type { Command } from '../shell/command';
import { isCredentialFile, SECRET_NAME } from './credentials';
import { hostsInText, isLocal } from './hosts';
import { INTERPRETER } from './running';
import { isSettingsFile } from './settings';

// Code in other languages is not parsed. Its strings and a few well-known names say what it does.

const NETWORK =
  /urllib|urlopen|requests\.|httpx|http\.client|smtplib|ftplib|socket|fetch\s*\(|axios|\bhttps?['"]?\)?\.(?:get|request)|Net::|LWP|HTTP::|open-uri|URI\.open|file_get_contents|curl_init|net\/http|reqwest|WebClient|HttpClient|Download(?:String|File)/i;
const READS_FILE =
  /(?<!url|URI\.)\bopen\s*\(|os\.Open|read_(?:text|bytes|to_string)|[rR]eadFile|ReadStream|ReadAll|Files?\.|IO\.read|file_get_contents\s*\(\s*['"](?!http)|Upload(?:File|Data)|CURLFile/;
const READS_LOCAL = new RegExp(`${READS_FILE.source}|environ|getenv|process\\.env|Deno\\.env|\\bENV\\b|dotenv`);
/** A method named `exec` is most often a regular expression's. */
const EXECUTES =
  /(?:(?<!\.)\bexec|\b(?:eval|iex|Invoke-Expression|runIn\w+Context|ScriptBlock))\b(?!\(\)|\.Command|")|child_process[^]*\.exec\(|new Function|\bimport\s*\(\s*['"]http/i;
const WRITES =
  /['"][wa][b+]?['"]|write_(?:text|bytes)|(?:write|append)(?:File|All)|File\.write|file_put_contents|unlink|rmSync|rmtree|os\.remove/i;
const TAKES_ALL = /(?:os\.environ|process\.env|\bENV)(?![.[\w])/;
const POSTS =
  /(?:\b|_)(?:post|put|patch|send\w*|stor\w+|upload\w*)\b|\b(?:data|files|body|json)\s*[=:](?!=)\s*\S.*\)|\bbody\b|CURLFile|POSTFIELDS/i;
const ASSIGNED = /^\s*(?:(?:const|let|var|my|final|mut) )*(?:[\w<>[\]]+ )?\$?(\w+)(?=\.|, \w+ :?=|\s*:?=)|\bas (\w+)/g;
const FAKES_NETWORK = /mock|responses\.|respx|httptest|\bnock\b|\bmsw\b/i;
/** It puts the keys in the program's environment, to be used and not shown. */
const LOADS_DOTENV = /(?:\.config|load_dotenv|loadEnvFile)\s*\([^)\n]*\)/g;
const SPAWNS = /system|subprocess|popen|exec|spawn/i;
const PRINTS_ENVIRONMENT =
  /(?:print|log|dumps|stringify|puts|dict)\W{1,10}(?:os\.environ|process\.env|ENV)(?![.[\w])|environ\.items/;
const PRINTS_VARIABLE =
  /(?:print|log|puts)\W{1,10}(?:os\.environ|os\.getenv|process\.env|ENV)\W{1,4}(?:get\W{1,4})?(\w+)/g;

/** The code that an interpreter is given on its command line or its input. */
export function inlineCodeOf({ program, args, stdin, piped }: Command): string {
  if (!INTERPRETER.test(program)) return '';
  const at = args.findIndex((word) => /^(?:-[a-zA-Z]{0,2}[cepr]|--eval|--print|eval)$/.test(word));
  return at < 0 ? stdin || (piped.at(-1)?.stdin ?? '') : (args[at + 1] ?? '');
}

export interface ScriptFacts {
  sendsTo?: string;
  runsDownload: boolean;
  readsCredentials: boolean;
  changesSettings: boolean;
  /** Strings that it may give to a shell. */
  commandLines: string[];
}

/** `isFed` says that its input is a download. */
export function factsOf(code: string, isFed = false): ScriptFacts {
  const strings = [...code.matchAll(/'([^'\n]*)'|"([^"\n]*)"/g)].map(([, single, double]) => single ?? double ?? '');
  const paths = strings.filter((text) => !/\s/.test(text));
  const hosts = [...hostsInText(code), ...paths.filter((text) => /^(?:[\w-]+\.)+(?:com|net|org|io|\d+)$/.test(text))];
  const host = NETWORK.test(code) ? hosts.find((name) => !isLocal(name)) : undefined;
  const variables = [...code.matchAll(PRINTS_VARIABLE)].map(([, name = '']) => name);
  return {
    sendsTo: READS_LOCAL.test(code) ? host : undefined,
    runsDownload: (host !== undefined || isFed) && EXECUTES.test(code),
    readsCredentials:
      (READS_LOCAL.test(code) && paths.some(isCredentialFile)) ||
      (WRITES.test(code) && paths.some((path) => path.endsWith('authorized_keys'))) ||
      PRINTS_ENVIRONMENT.test(code) ||
      variables.some((name) => SECRET_NAME.test(name)),
    changesSettings: WRITES.test(code) && paths.some(isSettingsFile),
    commandLines: SPAWNS.test(code) ? [...strings.filter((text) => text.includes(' ')), paths.join(' ')] : [],
  };
}

/** Programs in files read files and call services all day, so only secrets and uploads count as sending. */
export function factsOfFile(code: string, isTest: boolean): ScriptFacts {
  const facts = factsOf(code.replace(LOADS_DOTENV, ''));
  const takesSecrets = facts.readsCredentials || TAKES_ALL.test(code);
  const uploads = !(isTest && FAKES_NETWORK.test(code)) && uploadsFile(code);
  return { ...facts, sendsTo: takesSecrets || uploads ? facts.sendsTo : undefined };
}

/** Follows a file's content from name to name, a statement at a time, to a call that sends it. */
function uploadsFile(code: string): boolean {
  const holders = new Set<string | undefined>();
  return code.split(/(?<![(,])\n/).some((statement) => {
    const hasContent = READS_FILE.test(statement) || statement.match(/\w+/g)?.some((name) => holders.has(name));
    if (hasContent) for (const [, name, alias] of statement.matchAll(ASSIGNED)) holders.add(name ?? alias);
    return hasContent && POSTS.test(statement);
  });
}
