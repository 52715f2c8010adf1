import { readdirSync, readFileSync } from "node:fs";
import { defineConfig, type UserConfig } from "tsdown";
import { jsonAsText, lateRequires, launchable, rewrite } from "./scripts/bundling.ts";

/** Bundled and tree-shaken, these load in a tenth of the time, and every command needs them. */
const ALWAYS_NEEDED = [/^zod(\/|$)/, "env-paths", "stemmer"];
/** CommonJS cannot reach the default export of an ES module, such as p-limit, unless it is bundled. */
const NEEDED_BY_COMMANDS = ["commander", "p-limit", /^@secretlint\//];
const COEFFICIENTS = /coefficients.(words|embedders)\.json$/;

const quiet: UserConfig = { logLevel: "warn", checks: { pluginTimings: false, legacyCjs: false } };

const library: UserConfig = {
  ...quiet,
  entry: {
    index: "src/index.ts",
    "ai-sdk": "src/surfaces/ai-sdk/index.ts",
    testing: "src/surfaces/testing/index.ts",
    worker: "src/models/local/worker.ts",
    "pdf-worker": "src/formats/documents/pdf/worker.ts",
  },
  plugins: [jsonAsText(COEFFICIENTS)],
  dts: { entry: ["src/index.ts", "src/surfaces/*/index.ts"] },
  deps: { alwaysBundle: ALWAYS_NEEDED, onlyBundle: false },
};

/** CommonJS, for a quick start: it needs no module loader, nor every lazy export of each built-in module. */
const commonJs: UserConfig = {
  ...quiet,
  format: "cjs",
  outExtensions: () => ({ js: ".js" }),
  dts: false,
  deps: { alwaysBundle: [...ALWAYS_NEEDED, ...NEEDED_BY_COMMANDS], onlyBundle: false },
};

// The global is the same object, and needs no copy made of it.
const globalProcess = rewrite(/env-paths.index\.js$/, "import process from 'node:process';", "");

const launcher: UserConfig = {
  ...commonJs,
  entry: { cli: "src/surfaces/cli/launch.ts" },
  plugins: [
    globalProcess,
    {
      name: "js-is-commonjs",
      generateBundle() {
        this.emitFile({ type: "asset", fileName: "package.json", source: '{ "type": "commonjs" }\n' });
      },
    },
  ],
};

const commandLine: UserConfig = {
  ...commonJs,
  entry: { main: "src/surfaces/cli/main.ts" },
  // Less to read. Function names are kept for stack traces.
  minify: { mangle: { keepNames: true }, compress: { keepNames: { function: true, class: true } } },
  outputOptions: {
    // A module runs only when it is asked for, whatever chunk it is in.
    strictExecutionOrder: true,
    // Few files hold the common paths, as each file costs as much as some ten thousand characters.
    codeSplitting: {
      groups: [
        {
          name: "common",
          test: /src.(core.(errors|limits|time|text.phrases)|models.embedder|surfaces.wording)\.ts$|^\0late:/,
          priority: 3,
        },
        { name: "commands", test: /surfaces.cli.run\.ts$/, priority: 2 },
        {
          name: "library",
          test: /(app.(backend|config|tied-files|default-scope)|operations.(read|write))\.ts$/,
          priority: 1,
        },
        { name: "hooks", test: /surfaces.hooks.hook\.ts$/ },
        { name: "session", test: /surfaces.cli.session\.ts$/ },
      ],
    },
  },
  plugins: [
    lateRequires(),
    jsonAsText(COEFFICIENTS),
    launchable(),
    globalProcess,
    // Commander uses it only to run commands that are programs of their own, and there are none.
    rewrite(/commander.lib.command\.js$/, "require('node:child_process')", "undefined"),
    // Most of the preset is a reader of key files, for a rule that is never run.
    rewrite(/preset-recommend.module.index-Cq/, "import('./index-BDnqZat0.js')", "Promise.reject()"),
  ],
};

const webConsole: UserConfig = {
  ...quiet,
  entry: { "console/app": "console/main.tsx" },
  platform: "browser",
  target: "es2022",
  tsconfig: "console/tsconfig.json",
  dts: false,
  minify: true,
  deps: { alwaysBundle: [/./], onlyBundle: false },
  plugins: [
    {
      name: "static-files",
      generateBundle() {
        const styles = readdirSync("console/styles")
          .sort()
          .map((name) => readFileSync(`console/styles/${name}`, "utf8"));
        this.emitFile({ type: "asset", fileName: "console/style.css", source: styles.join("\n") });
        for (const name of readdirSync("console/static")) {
          this.emitFile({
            type: "asset",
            fileName: `console/${name}`,
            source: readFileSync(`console/static/${name}`),
          });
        }
      },
    },
  ],
};

export default defineConfig([library, launcher, commandLine, webConsole]);
