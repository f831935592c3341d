import { csvValues } from './csv';
import { markdownSyntax } from './markdown';
import { dataSyntax, type Syntax } from './syntax';
import { xmlValues } from './xml';
import { yamlValues } from './yaml';

/** The parsers take about a second for each million characters. A longer text is cut line by line. */
const MAX_PARSED = 3_000_000;

/** A text is XML, YAML or CSV if that parser accepts it, and otherwise Markdown, which any text is. */
export function parseSyntax(text: string): Syntax {
  if (text.length > MAX_PARSED) return { masked: text };
  try {
    const values = xmlValues(text) ?? yamlValues(text) ?? csvValues(text);
    return values ? dataSyntax(text, values) : markdownSyntax(text);
  } catch (error) {
    // Nesting without end overflows a parser's stack.
    if (error instanceof RangeError) return { masked: text };
    throw error;
  }
}
