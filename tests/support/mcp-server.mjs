import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { createInterface } from 'node:readline';

// A server that says whatever a request tells it to: raw lines, after writing some files, and then perhaps exits.
for await (const line of createInterface({ input: process.stdin })) {
  const { files = {}, say = [], exit } = JSON.parse(line).params ?? {};
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
  }
  process.stdout.write(say.join(''), () => exit !== undefined && process.exit(exit));
}
