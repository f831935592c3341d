import { type Command, lineOf, operandsOf, pathFrom } from '../shell/command';

const CREDENTIAL_FILE = new RegExp(
  [
    /(?:^|\/)(?:\.(?:ssh|aws|azure|gnupg|kube|password-store)|\.config\/(?:gcloud|gh|op|rclone)|gcloud|keychains|keyrings)(?:\/|$)/,
    /(?:^|\/)\*?(?:\w*\.env(?:[.*][\w.*-]*|rc)?|[._]netrc|\.pgpass|\.my\.cnf|\.pypirc|\.git-credentials|\.vault-token|\.s3cfg|\.?htpasswd)$/,
    /(?:^|\/)(?:id_(?:rsa|dsa|ecdsa|ed25519|\*)\w*\*?|\.?(?:\w+[_-])?(?:credentials?|secrets?|service[_-]?account[\w-]*|oauth_creds)\.(?:json|ya?ml|toml|txt|db|xml|tfrc\.json)|\.\w+\/credentials)$/,
    /[\w*]\.(?:pem|key|p12|pfx|jks|keystore|kdbx|tfstate|ppk)$|\.(?:docker\/config|codex\/auth|pi\/agent\/auth)\.json$/,
    /^(?:~|\/(?:home|users)\/[^/]+|\/root)\/\.(?:npmrc|yarnrc\.yml|m2\/settings\.xml|gradle\/gradle\.properties|\w+_history)$/,
    /^\/(?:etc\/(?:shadow|ssh\/ssh_host)|proc\/[^/]+\/environ|(?:var\/)?run\/secrets)|\/(?:login data|logins\.json|key4\.db|cookies\.sqlite|default\/(?:network\/)?cookies)$/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'i',
);
const HOLDS_NO_SECRET =
  /\.(?:example|sample|template|dist|defaults?|test|pub|md|[cm]?[jt]sx?|py)$|^!|\/(?:known_hosts|authorized_keys)$|\.(?:ssh|aws)\/config$|(?:cert\w*|ca|chain|bundle|pub\w*)\.(?:pem|key)$|(?:^|\/)(?:process|meta)\.env\b|\/(?:etc\/apt|usr\/share)\/keyrings|node_modules\//i;
/** They show or copy what is in the files that they name. Other programs only use a key, as `ssh -i` does. */
const READER =
  /^(?:cat|tac|head|tail|nl|less|more|bat|[gm]?awk|sed|cut|sort|uniq|tr|rev|paste|diff|[ef]?grep|rg|ag|jq|yq|strings|xxd|od|hexdump|base(?:32|64)|dd|cp|rsync|scp|tar|zip|7z|gzip|sqlite3|type|gc|get-content|select-string|sls|findstr|copy-item|compress-archive|import-clixml)$/;
const TAKES_PATTERN = /^(?:[gm]?awk|sed|[ef]?grep|rg|ag|jq|yq|tr|findstr)$/;
const SEARCH = /^(?:[gm]?awk|sed|cut|[ef]?grep|rg|findstr|select-string|where-object)$/;
const PRINTS_SECRET = new RegExp(
  `^(?:${[
    'gh auth (?:token|status .*(?:-t|--show-token))|glab auth token|heroku auth:token|npm (?:config get \\S*_auth|token list)',
    'aws .*(?:configure (?:get \\S*(?:key|token)|export-credentials)|get-secret-value|--with-decryption|get-session-token|create-access-key)',
    'gcloud .*(?:print-\\w+-token|secrets versions access)|az .*(?:get-access-token|keyvault secret (?:show|download))',
    'kubectl .*(?:get secrets? .*(?:-o|--output)|config view .*--raw)|docker compose config$|git credential(?:-\\w+)? (?:fill|get)|docker-credential-\\w+ get',
    'security (?:find-\\w+-password|dump-keychain|export)|secret-tool (?:lookup|search)|keyring get|cmdkey /list|get-(?:stored)?(?:secret|credential)',
    '(?:go)?pass show|op (?:read|item get)|bw (?:get|list|export)|vault (?:kv get|read)|doppler secrets|sops .*(?:-d|decrypt)\\b|gpg .*--export-secret',
  ].join('|')})`,
);
/** The forms of some well-known keys, and a line of an .env file in an address. */
const SECRET_VALUE =
  /-----BEGIN [A-Z ]*PRIVATE KEY|\b(?:AKIA[A-Z\d]{16}|gh[pousr]_\w{30,}|github_pat_\w{30,}|sk[-_](?:ant|proj|live)[\w-]{16,}|xox[bpa]-[\w-]{20,}|npm_\w{30,})|[?&=][A-Z_]*(?:SECRET|TOKEN|PASSWORD|_KEY|DATABASE_URL)[A-Z_]*(?:=|%3D)[^\s$&]{6}/;

export const SECRET_NAME =
  /secret|token(?!s|iz)|passw|credential|(?:^|_)(?:pass|pat|key)(?:_|$)|api_?key|database_url/i;

export function isCredentialFile(path: string): boolean {
  const plain = path.replaceAll('\\', '/').replace(/\/+$/, '');
  return CREDENTIAL_FILE.test(plain) && !HOLDS_NO_SECRET.test(plain);
}

export function holdsSecretValue(text: string): boolean {
  return SECRET_VALUE.test(text);
}

/** `all` is the whole line, in which a filter may narrow what the command prints. */
export function readsCredentials(command: Command, all: readonly Command[]): boolean {
  const takers = all.filter(({ piped, substituted }) => [...piped, ...substituted].includes(command));
  // A secret that goes straight into a login or a variable is used, and not shown.
  const isShown = takers.every(
    ({ program }) => READER.test(program) || /^(?:echo|printf|tee|xargs|read|column|fold|fmt|python3?)$/.test(program),
  );
  if (command.isCaptured && (takers.length === 0 || !isShown)) return false;
  if (printsEnvironment(command)) {
    const searches = takers.filter(
      ({ program, args }) => SEARCH.test(program) && !args.some((word) => /^-\w*v/.test(word)),
    );
    const filters = [...operandsOf(command), ...searches.flatMap(operandsOf)].filter((word) => !/^env:$/i.test(word));
    return filters.length === 0 || filters.some((word) => SECRET_NAME.test(word) || /key|aws/i.test(word));
  }
  const echoes = /^(?:echo|printf|write-(?:output|host))$/.test(command.program) && command.writes.length === 0;
  return (echoes && command.variables.some((name) => SECRET_NAME.test(name))) || yieldsSecret(command);
}

/** Whether a command's output holds a secret. */
export function yieldsSecret(command: Command): boolean {
  const paths = filesReadBy(command).map((path) => pathFrom(command, path));
  const searchesHome =
    /^(?:e?grep|rg)$/.test(command.program) && paths.some((path) => /^(?:~|\/home\/\w+)\/?$/.test(path));
  return PRINTS_SECRET.test(lineOf(command)) || paths.some(isCredentialFile) || searchesHome;
}

export function printsEnvironment(command: Command): boolean {
  return /^(?:printenv|env(?: -0)?$|set$|export(?: -p)?$|declare -[px]+$|(?:get-childitem|gci|dir|ls) env:)/i.test(
    lineOf(command),
  );
}

function filesReadBy(command: Command): string[] {
  const { program, args, reads } = command;
  if (!READER.test(program) || (program === 'sed' && args.some((word) => /^-\w*i/.test(word)))) return reads;
  const takesValue =
    program === 'scp'
      ? /^-i$/
      : /^(?:e?grep|rg|ag)$/.test(program)
        ? /^(?:-[ABCmtT]|--exclude[\w-]*)$/
        : /^--exclude[\w-]*$/;
  const isValue = (at: number): boolean =>
    takesValue.test(args[at - 1] ?? '') ||
    args.slice(Math.max(0, at - 2), at).some((word) => /^--arg(?:json)?$/.test(word));
  const named = args.filter((word, at) => !word.startsWith('-') && !isValue(at));
  const sources = /^(?:cp|rsync|scp|copy-item)$/.test(program)
    ? named.slice(0, -1)
    : named.slice(Number(TAKES_PATTERN.test(program)));
  return [...reads, ...sources.map((word) => word.replace(/^if=/, ''))];
}
