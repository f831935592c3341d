// Plain JavaScript, since it runs before anything is installed.
import { execSync } from 'node:child_process';
import { statSync } from 'node:fs';

const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

// npm writes its own copy of the lockfile a moment before or after ours.
if (changedAt('node_modules/.package-lock.json') < changedAt('package-lock.json') - 5000) {
  execSync('npm ci --include=dev --ignore-scripts --no-audit --no-fund', { stdio: 'inherit' });
}
