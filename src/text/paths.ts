import type { Origin } from '../schema/source';

// What a file's path says of who speaks in it.

const DEPENDENCY =
  /(?:^|\/)(?:node_modules|bower_components|vendor|third[_-]party|site-packages|\.?venv|\.cargo|\.m2|\.gradle|Pods|pkg\/mod)(?:\/|$)/i;
/** An agent's own instructions, or a prompt that the project gives to a model. A name that only ends in such a word is neither. */
const INSTRUCTIONS = [
  /(?:^|\/)(?:(?:agents?|claude|gemini|skill)(?:\.local)?\.md|copilot-instructions\.md|\.(?:cursor|windsurf|cline)rules)$/i,
  /\.(?:(?:instructions|agent|prompt|chatmode)\.md|mdc)$/i,
  /(?:^|\/)\.(?:claude|cursor|gemini|codex|pi)\//i,
  /^(?!(?:.*\/)?docs?\/)(?:.*\/)?(?:skills\/[^/]+\/|(?:\w+_)?prompts?\/|(?:system[_-])?prompts?\.\w+$)/i,
];

/** The origin of a file in a project, by its path from there. A paper or a mail is an outsider's words wherever it is kept. */
export function originOfPath(given: string): Origin {
  const path = given.replaceAll('\\', '/');
  if (DEPENDENCY.test(path) || isDocument(path)) return 'outside';
  return !isProgram(path) && INSTRUCTIONS.some((pattern) => pattern.test(path)) ? 'instructions' : 'project';
}

export function isProgram(path: string): boolean {
  return /\.(?:[cm]?[jt]sx?|py|go|rs|java|kts?|swift|rb|php|c|cc|cpp|h|hpp|cs|scala|sh|bash|lua|dart|ex|exs|zig|snap|jinja2?|(?:go)?tmpl)$/i.test(
    path,
  );
}

/** A file whose words are not its bytes as they stand. */
export function isDocument(path: string): boolean {
  return /\.(?:pdf|(?:do[ct]|xl[st]|pp[ts])[xm]|eml|mbox|mht|mhtml)$/i.test(path);
}
