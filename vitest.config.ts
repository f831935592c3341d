import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: { dir: 'tests/unit', setupFiles: ['tests/support/seed.ts'], testTimeout: 120_000, maxWorkers: 2 },
});
