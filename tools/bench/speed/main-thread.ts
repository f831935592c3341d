import * as z from 'zod';
import { quantile } from '../table';
import type { Rig } from './rig';

const eventSchema = z.object({
  name: z.string(),
  pid: z.number(),
  tid: z.number(),
  ts: z.number(),
  /** Microseconds on the processor. Time on the clock would count other processes' turns too. */
  tdur: z.number().default(0),
  dur: z.number().default(0),
});
type TraceEvent = z.infer<typeof eventSchema>;

const SCRIPT = /^(?:FunctionCall|EvaluateScript|RunMicrotasks)$/;
/** A page pays for its first layout with or without us, but reading geometry moves it into our task. */
const LAYOUT = /^(?:Layout|UpdateLayoutTree)$/;
const LONG_TASK_MS = 50;

/** The saved pages run no scripts, so every script in their trace is ours. */
export async function mainThread(rig: Rig, pages: readonly string[]): Promise<string[][]> {
  const browser = rig.ours.context().browser();
  const results: { own: number[]; withLayout: number[] }[] = [];
  for (const html of pages) {
    await browser?.startTracing(rig.ours, { categories: ['devtools.timeline', 'v8.execute'] });
    await rig.timeVerdict(rig.host(html));
    const trace = JSON.parse(String(await browser?.stopTracing()));
    const events = eventSchema
      .array()
      .parse(trace.traceEvents)
      .sort((a, b) => a.ts - b.ts || b.dur - a.dur);
    const parser = events.findLast(({ name }) => name === 'ParseHTML');
    const onThread = events.filter(({ pid, tid }) => pid === parser?.pid && tid === parser.tid);
    const [scripts, layouts] = [outermost(onThread, SCRIPT), outermost(onThread, LAYOUT)];
    const layoutIn = (script: TraceEvent): number =>
      sum(layouts.filter(({ ts }) => ts >= script.ts && ts < script.ts + script.dur).map(({ tdur }) => tdur));
    results.push({
      own: scripts.map((script) => (script.tdur - layoutIn(script)) / 1000),
      withLayout: scripts.map(({ tdur }) => tdur / 1000),
    });
  }
  return (['own', 'withLayout'] as const).flatMap((kind) => {
    const label = kind === 'own' ? 'Main thread, our scripts' : 'The same, with the layout that they bring forward';
    const longest = results.map((result) => Math.max(...result[kind]));
    const long = longest.filter((ms) => ms > LONG_TASK_MS).length;
    return [
      [
        `${label}: median total`,
        `${quantile(
          results.map((result) => sum(result[kind])),
          0.5,
        ).toFixed(0)} ms`,
      ],
      [`${label}: longest task`, `${Math.max(...longest).toFixed(0)} ms; over ${LONG_TASK_MS} on ${long} pages`],
    ];
  });
}

function outermost(events: readonly TraceEvent[], names: RegExp): TraceEvent[] {
  let end = 0;
  return events.filter(({ name, ts, dur }) => {
    if (!names.test(name) || ts < end) return false;
    end = ts + dur;
    return true;
  });
}

function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}
