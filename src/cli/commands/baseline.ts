import { relative, sep } from 'node:path';
import * as z from 'zod';
import { parseJson } from '../../schema/config';
import { fingerprintsIn } from '../../screen/dismissal';
import type { Examined } from '../../screener/screener';
import { counted } from '../../text/labels';
import { readText } from '../input';
import { writeWhole } from '../write-whole';
import { isAddress } from './address';

const baselineSchema = z.object({ version: z.literal(1), files: z.record(z.string(), z.array(z.string())) });

export interface BaselineFlags {
  baseline?: string;
  writeBaseline?: string;
}

/** The findings that each file is known to have, so that only new ones fail a run. It holds none of their words. */
export class Baseline {
  private readonly found = new Map<string, string[]>();
  private excusedFiles = 0;

  private constructor(
    private readonly known: Map<string, string[]>,
    private readonly target: string | undefined,
  ) {}

  static async open({ baseline, writeBaseline }: BaselineFlags): Promise<Baseline> {
    if (baseline && writeBaseline) throw new Error('Give only one of --baseline and --write-baseline.');
    const files = baseline ? parseJson(await readText(baseline), baselineSchema, baseline).files : {};
    return new Baseline(new Map(Object.entries(files)), writeBaseline);
  }

  /** Screens a file without what is known of it. Once that is excused, the detector may get to more. */
  async examine(file: string, examine: (known: string[]) => Promise<Examined>): Promise<Examined> {
    const name = isAddress(file) ? file : relative('.', file).replaceAll(sep, '/');
    if (this.known.has(name)) this.excusedFiles++;
    const first = await examine(this.known.get(name) ?? []);
    for (let next = first; this.target && next.report.findings.length > 0; ) {
      const before = this.found.get(name) ?? [];
      const all = fingerprintsIn(next.report, [...(await next.redact()), { fingerprints: before }]);
      if (all.length === before.length) break;
      this.found.set(name, all.sort());
      next = await examine(all);
    }
    return first;
  }

  /** Writes the baseline if it was to be written. Says what was written or passed over. */
  async finish(): Promise<string | undefined> {
    if (this.excusedFiles > 0)
      return `The baseline's findings in ${counted(this.excusedFiles, 'file')} were passed over.`;
    if (!this.target) return undefined;
    await writeWhole(
      this.target,
      `${JSON.stringify({ version: 1, files: Object.fromEntries(this.found) }, null, 2)}\n`,
    );
    return `Wrote the findings of ${counted(this.found.size, 'file')} to ${this.target}.`;
  }
}
