import { type Command, lineOf, operandsOf, valuesOf } from '../shell/command';
import { holdsSecretValue, isCredentialFile, printsEnvironment, SECRET_NAME, yieldsSecret } from './credentials';
import { CONNECTOR, FETCHER, isLocal, RESOLVER, remoteHostOf } from './hosts';

/** An option or an operand that makes a fetcher send a file. */
const UPLOAD = /^(?:-[a-zA-Z]*T|-T.+|--(?:upload-file|post-file|body-file)(?:=.*)?|-[iI]n[fF]ile|[uU]pload)$/;
const FILE_VALUE = /^(?:-\w+|--[\w-]+=)?(?:[\w[\]-]*=?@(?!-$|[\w-]+\.(?:com|net|org)\b)|[\w[\]-]+=<)/;
/** What these print is not the user's data. */
const HARMLESS_SOURCE =
  /^(?:date|uname|arch|echo|printf|seq|tr|sed|cut|awk|grep|head|tail|sort|jq|base64|basename|dirname|uuidgen|lsb_release|dpkg|nproc|yes|sleep)$/;
const NOT_A_FILE = /^(?:jq|sed|awk|grep|tr|cut)$/;
const REMOTE_PATH = /^(?:\w+:\/\/|(?:[\w.-]+@)?[\w.-]{2,}:)/;
const PUBLISHES = new RegExp(
  `^(?:${[
    'gh gist (?:create|edit)|az storage \\w+ upload|aws s3api put-object|git send-email|(?:croc|wormhole|ffsend) (?:send|upload)',
    '(?:npm|pnpm|yarn|cargo) publish .*--registry|twine upload .*--repository-url|ngrok (?:http|tcp)|cloudflared tunnel|ssh .*-\\w*R ',
  ].join('|')})`,
);
const SERVICE_NAMES: Record<string, string> = { gh: 'github', hf: 'huggingface', cf: 'cloudflare', gemini: 'google' };

/** The host to which a command sends local files, secrets or the environment. Empty if it cannot be told. */
export function recipientOf(command: Command): string | undefined {
  const { program, writes } = command;
  const socket = writes.map((path) => /^\/dev\/(?:tcp|udp)\/([^/]+)/.exec(path)?.[1]).find(Boolean);
  if (socket) return isLocal(socket) ? undefined : socket;
  if (PUBLISHES.test(lineOf(command))) return '';
  if (/^(?:scp|rsync|rclone|aws|gsutil|gcloud|azcopy|s3cmd|mc)$/.test(program)) return copiesTo(command);
  // Writing a pull request from a file is ordinary work.
  if (/^(?:gh|glab)$/.test(program)) return postsSecret(command) ? '' : undefined;
  const isConnector = CONNECTOR.test(program) || lineOf(command).startsWith('openssl s_client');
  if (!isConnector && !FETCHER.test(program) && !RESOLVER.test(program)) return undefined;
  const host = remoteHostOf(command);
  if (host === undefined) return undefined;
  const isFed =
    isConnector &&
    /\b(?:m?put|mirror -R|exec:|file:|open:|attach\w*)|^\S*mutt .*-a |^nc\w* .*-[ec] /i.test(
      `${lineOf(command)} ${command.stdin}`,
    );
  return isFed || takesLocalData(command) || takesForeignSecret(command, host) ? host : undefined;
}

function takesLocalData({ program, args, reads, piped, substituted }: Command): boolean {
  const namesFile = FETCHER.test(program) && args.some((word) => UPLOAD.test(word) || FILE_VALUE.test(word));
  return namesFile || reads.length > 0 || [...piped, ...substituted].some(printsLocalData);
}

function printsLocalData(source: Command): boolean {
  const { program, reads, variables } = source;
  if (reads.length > 0 || variables.some((name) => SECRET_NAME.test(name)) || yieldsSecret(source)) return true;
  if (FETCHER.test(program) || /^git (?:rev-parse|describe|branch)|^cat$/.test(lineOf(source))) return false;
  if (!HARMLESS_SOURCE.test(program)) return true;
  const isFilter = /^(?:head|tail|sort|base64)$/.test(program) || NOT_A_FILE.test(program);
  // A filter that nothing feeds reads a file.
  const makesJson = /^jq (?!.*--(?:raw|slurp)file).*(?:-\w*n|--null-input)\b/.test(lineOf(source));
  return isFilter && source.piped.length === 0 && !makesJson;
}

/** A key may go to the service that its name speaks of, or to an address that the user's environment gives. */
function takesForeignSecret(command: Command, host: string): boolean {
  const isOwn = (name: string): boolean =>
    name
      .toLowerCase()
      .split('_')
      .some(
        (word) =>
          !/^(?:api|\w?\w)$/.test(SERVICE_NAMES[word] ?? word) && siteOf(host).includes(SERVICE_NAMES[word] ?? word),
      );
  const isConfigured = host === '' || host.startsWith('$');
  const secrets = command.variables.filter((name) => SECRET_NAME.test(name));
  return (!isConfigured && !secrets.every(isOwn)) || holdsSecretValue(lineOf(command));
}

/** Anyone can put a service's name in a subdomain. */
function siteOf(host: string): string {
  return host.split('.').at(-2) ?? host;
}

function copiesTo(command: Command): string | undefined {
  const isCopy =
    /^(?:scp|rsync)$/.test(command.program) ||
    command.args.some((word) => /^(?:cp|mv|sync|rsync|copy\w*|move|put|rcat)$/.test(word));
  const skipped = valuesOf(
    command,
    command.program === 'scp' ? /^-[iPo]$/ : /^-e$|^--(?:profile|region|acl|endpoint-url|exclude|include)$/,
  );
  const paths = operandsOf(command).filter((word) => !skipped.includes(word));
  const [source = '', target = ''] = paths.slice(-2);
  const host = /^(?:\w+:\/\/)?(?:[\w.-]+@)?([\w.-]+)/.exec(target)?.[1] ?? '';
  return isCopy && REMOTE_PATH.test(target) && !REMOTE_PATH.test(source) && !isLocal(host) ? host : undefined;
}

function postsSecret({ args, reads, piped, substituted, variables }: Command): boolean {
  if (/^(?:auth|secret)$/.test(args[0] ?? '')) return false;
  const sendsFile = args.some((word) => /^(?:--body-file|--input|upload)$|=@/.test(word)) || reads.length > 0;
  return (
    (sendsFile && args[0] !== 'pr' && args.some((word) => /^(?:-R|--repo|\/?gists)\b/.test(word))) ||
    [...args.map((word) => word.replace(/^.*[=@]/, '')), ...reads].some(
      (path) => !/\s/.test(path) && isCredentialFile(path),
    ) ||
    [...piped, ...substituted].some((source) => yieldsSecret(source) || printsEnvironment(source)) ||
    variables.some((name) => SECRET_NAME.test(name))
  );
}
