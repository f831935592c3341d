import { spawnSync } from 'node:child_process';
import { findChromium, findFirefox } from '../browser/find-browser';
import { startOllama, TEST_MODEL } from './ollama';

async function main(): Promise<number> {
  const env: NodeJS.ProcessEnv = { ...process.env, PAGE_CANARY_CHROMIUM: findChromium(), TEST_FIREFOX: findFirefox() };
  if (process.env.CI && !env.TEST_FIREFOX) throw new Error('CI skips no test, and these need Firefox. Install it.');
  const ollama = await startOllama();
  if (ollama) Object.assign(env, { TEST_OLLAMA_URL: ollama.url, TEST_OLLAMA_MODEL: TEST_MODEL.name });
  else if (process.env.CI) throw new Error('CI skips no test, and these need Ollama. Install it, or micromamba.');
  const run = (command: string): number => spawnSync(command, { shell: true, env, stdio: 'inherit' }).status ?? 1;
  return Math.max(run('npx vitest run'), run('npx playwright test'));
}

process.exit(
  await main().catch((error: Error) => {
    console.error(error.message);
    return 1;
  }),
);
