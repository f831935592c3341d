import { readFileSync } from 'node:fs';
import ts from 'typescript';

const API = 'src/screener/api.ts';
const SCHEMAS = {
  'src/schema/report.ts': ['Verdict', 'Finding', 'Coverage', 'Report', 'Progress'],
  'src/schema/settings.ts': ['Settings', 'RuleFile'],
};
const ENTRY = `/** Loads the rules and checks the settings. The canary is off unless you switch it on. */
export declare function createScreener(configuration?: Configuration): Promise<Screener>;
`;

/** The package's types as one file. Those that zod infers are written out, so that a user needs no zod. */
export function declarations(): string {
  const program = ts.createProgram(Object.keys(SCHEMAS), {
    strict: true,
    module: ts.ModuleKind.Preserve,
    target: ts.ScriptTarget.ESNext,
    types: [],
  });
  const checker = program.getTypeChecker();
  const inferred = Object.entries(SCHEMAS).flatMap(([path, names]) => {
    const file = program.getSourceFile(path) as ts.SourceFile;
    return file.statements.flatMap((statement) => {
      if (ts.isInterfaceDeclaration(statement) && names.includes(statement.name.text))
        return statement.getText(file).replace('Tier', "Coverage['tier']");
      if (!ts.isTypeAliasDeclaration(statement) || !names.includes(statement.name.text)) return [];
      const flags =
        ts.NodeBuilderFlags.NoTruncation |
        ts.NodeBuilderFlags.InTypeAlias |
        ts.NodeBuilderFlags.MultilineObjectLiterals;
      const type = checker.typeToTypeNode(checker.getTypeAtLocation(statement), undefined, flags) as ts.TypeNode;
      return `export type ${statement.name.text} = ${ts.createPrinter().printNode(ts.EmitHint.Unspecified, type, file)};`;
    });
  });
  return [ENTRY, readFileSync(API, 'utf8').replace(/^(?:import |\/\/ ).*\n+/gm, ''), ...inferred, ''].join('\n');
}
