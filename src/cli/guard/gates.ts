import { createHash } from 'node:crypto';
import { readdir, readFile, rm } from 'node:fs/promises';
import * as z from 'zod';
import { parseJson } from '../../schema/config';
import { statePath } from '../state';
import { writeWhole } from '../write-whole';

const gateSchema = z.object({ version: z.literal(1), until: z.iso.datetime(), tool: z.string() });
export type Gate = z.infer<typeof gateSchema> & { id: string };

const GATE_ID = /^[\da-f]{12}$/;

/** A session's id comes from outside, so it never becomes a path or a part of a command. */
export function gateIdOf(session: string): string {
  return createHash('sha256').update(session).digest('hex').slice(0, 12);
}

/** Each session has a file of its own, written whole, so parallel calls cannot corrupt it. */
export async function closeGate(id: string, tool: string, seconds: number): Promise<Gate> {
  const gate = { version: 1, until: new Date(Date.now() + seconds * 1000).toISOString(), tool } as const;
  await writeWhole(pathOf(id), JSON.stringify(gate));
  return { ...gate, id };
}

export async function readGate(id: string): Promise<Gate | undefined> {
  const text = await readFile(pathOf(id), 'utf8').catch(() => undefined);
  if (text === undefined) return undefined;
  const gate = parseJson(text, gateSchema, pathOf(id));
  return Date.parse(gate.until) > Date.now() ? { ...gate, id } : undefined;
}

export async function closedGates(): Promise<Gate[]> {
  const ids = (await readdir(statePath('gates')).catch(() => []))
    .map((name) => name.replace('.json', ''))
    .filter((id) => GATE_ID.test(id));
  const gates = await Promise.all(ids.map((id) => readGate(id).catch(() => undefined)));
  return gates.filter((gate) => gate !== undefined);
}

/** Takes a gate's id or its session's. */
export function idNamed(name: string): string {
  return GATE_ID.test(name) ? name : gateIdOf(name);
}

/** False when there was no such gate. */
export async function liftGate(name: string): Promise<boolean> {
  const id = idNamed(name);
  const wasClosed = await readGate(id).then(Boolean, () => true);
  await rm(pathOf(id), { force: true });
  return wasClosed;
}

function pathOf(id: string): string {
  return statePath('gates', `${id}.json`);
}
