import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

/** The product is built only when a test of a project that needs it is run. */
const project = (name: string, include: string, needsBuild: boolean, exclude: string[] = []) => ({
  extends: true as const,
  test: { name, include: [include], exclude, globalSetup: needsBuild ? ["test/support/build.ts"] : [] },
});

export default defineConfig(({ mode }) => ({
  test: {
    projects: {
      browser: [project("console", "console/**/*.test.ts", true)],
      clients: [project("clients", "test/clients/*.test.ts", true)],
    }[mode] ?? [
      project("modules", "src/**/*.test.ts", false),
      project("product", "test/**/*.test.ts", true, ["test/clients/**"]),
    ],
    setupFiles: ["test/support/home.ts"],
    // Much of their time is spent waiting for other processes.
    maxWorkers: Math.max(3, availableParallelism() - 1),
    testTimeout: 300_000,
    hookTimeout: 120_000,
  },
}));
