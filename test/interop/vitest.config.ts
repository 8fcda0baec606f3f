import { defineConfig } from 'vitest/config';

// Tests against other engines at a size, or with a set-up, that `npm test` has no time for.
export default defineConfig({
  test: {
    include: ['test/interop/**/*.test.ts'],
    env: { AWS_EC2_METADATA_DISABLED: 'true' },
    fileParallelism: false,
    testTimeout: 600_000,
    hookTimeout: 600_000,
  },
});
