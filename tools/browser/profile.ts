import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { BUILT_EXTENSION } from './launch';

/** Makes a new profile in which the extension's icon is pinned. An existing profile is left as it is. */
export function pinInNewProfile(profile: string): void {
  if (existsSync(join(profile, 'Default'))) return;
  // An unpacked extension's id is the hash of its folder, written in the letters a to p.
  const path = Buffer.from(realpathSync(BUILT_EXTENSION), process.platform === 'win32' ? 'utf16le' : 'utf8');
  const hash = createHash('sha256').update(path).digest('hex').slice(0, 32);
  const id = hash.replace(/./g, (digit) => String.fromCharCode(97 + Number.parseInt(digit, 16)));
  mkdirSync(join(profile, 'Default'), { recursive: true });
  writeFileSync(join(profile, 'Default/Preferences'), JSON.stringify({ extensions: { pinned_extensions: [id] } }));
}
