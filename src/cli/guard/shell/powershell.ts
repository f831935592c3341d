/**
 * Respells PowerShell as far as a Bash parser needs, to find its programs, arguments and pipes. There a backslash
 * parts folders, a backtick escapes, and brackets or braces hold a command whose output is used.
 */
export function fromPowerShell(script: string): string {
  const respelt = script
    .replace(/`\r?\n/g, ' ')
    .replaceAll('\\', '/')
    .replaceAll('`', '\\')
    .replace(/\$(?:env:(?:userprofile|home)|home)\b|%userprofile%/gi, '$$HOME')
    .replace(/\$env:/gi, '$$');
  const outsideStrings = (code: string): string =>
    code
      .replace(/[$@]?\(|@?(?<!\$)\{/g, '$$(')
      .replace(/(?<!\$\{\w*)\}/g, ')')
      .replace(/(^|[;|]\s*)&\s/gm, '$1');
  return respelt
    .replace(/'[^']*'|"(?:\\.|[^"])*"|[^'"]+/g, (part) => (/^['"]/.test(part) ? part : outsideStrings(part)))
    .replace(/(^|;)\s*\$(\w+)\s*=\s*([^;\n]*)/gm, (_, lead, name, value) =>
      /^['"$]/.test(value) ? `${lead}${name}=${value}` : `${lead}${name}=$(${value})`,
    );
}
