import type { Role } from '../rules/rule';
import type { Passage, Span } from '../schema/passage';
import type { Severity, Tier } from '../schema/report';
import type { Reading } from '../text/unmask';

/** One reading of one passage. */
export interface Sheet {
  passage: Passage;
  /** Where the passage starts, were all the passages laid end to end. */
  offset: number;
  reading: Reading;
}

/** A stretch of a sheet's normalised text. */
export interface Place {
  sheet: Sheet;
  span: Span;
}

/** One tier's evidence about one place, before its context is weighed. */
export interface Signal extends Place {
  name: string;
  tier: Tier;
  category: string;
  description: string;
  severity: Severity;
  weight: number;
  role: Role;
}

export function textAt({ sheet, span }: Place): string {
  return sheet.reading.text.slice(span.start, span.end);
}
