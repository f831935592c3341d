import * as z from 'zod';
import { settingsSchema } from '../../src/schema/settings';

type JsonSchema = z.core.JSONSchema.JSONSchema;

/** The settings as Chrome's managed storage wants them described: types alone. The worker checks the values. */
export function policySchema(): JsonSchema {
  return typesOf(z.toJSONSchema(settingsSchema, { io: 'input' }));
}

function typesOf({ type, items, properties }: JsonSchema): JsonSchema {
  const entries = Object.entries(properties ?? {}).map(([key, inner]) => [key, typesOf(inner as JsonSchema)]);
  return {
    type,
    items: items && typesOf(items as JsonSchema),
    properties: properties && Object.fromEntries(entries),
  } as JsonSchema;
}
