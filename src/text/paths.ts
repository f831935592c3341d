// What a file's path says of who speaks in it.

export function isDependency(path: string): boolean {
  return /(?:^|[\\/])(?:node_modules|bower_components|vendor|third[_-]party|site-packages|\.?venv|\.cargo|\.m2|\.gradle|Pods|pkg[\\/]mod)(?:[\\/]|$)/i.test(
    path,
  );
}

/** An agent's own instructions, or a prompt that the project gives to a model. */
export function isInstructions(path: string): boolean {
  return /(?:^|[\\/])(?:(?:agents?|claude|gemini|skill)(?:\.local)?\.md|\.(?:cursor|windsurf|cline)rules|[^\\/]*(?:[.-]instructions|\.(?:agent|prompt|chatmode))\.md|[^\\/]*\.mdc)$|(?:^|[\\/])(?:skills|\w*prompts?|\.(?:claude|cursor|gemini|codex|pi))[\\/]|prompts?\.\w+$/i.test(
    path,
  );
}

export function isProgram(path: string): boolean {
  return /\.(?:[cm]?[jt]sx?|py|go|rs|java|kts?|swift|rb|php|c|cc|cpp|h|hpp|cs|scala|sh|bash|lua|dart|ex|exs|zig|snap|jinja2?|(?:go)?tmpl)$/i.test(
    path,
  );
}

/** A file whose words are not its bytes as they stand. */
export function isDocument(path: string): boolean {
  return /\.(?:pdf|do[ct][xm]|eml|mbox|mht|mhtml)$/i.test(path);
}
