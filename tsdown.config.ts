import { readdirSync, readFileSync } from "node:fs";
import { defineConfig, type Rolldown, type UserConfig } from "tsdown";
import { bundledLicences, copyPackages } from "./scripts/packaging.ts";

/**
 * The files that bethink uses of packages that cannot be bundled, or are too large to bundle twice. As
 * dependencies, these would add 190 MB of other builds and sources, and two would ask to run install scripts.
 */
const COPIED = {
  "@photostructure/sqlite": /^(dist\/index\.cjs|prebuilds\/.+\.node)$/,
  usearch: /^(javascript\/dist\/cjs\/(usearch\.js|package\.json)|prebuilds\/.+\.node)$/,
  "onnxruntime-web": /^dist\/(ort\.node\.min\.mjs|ort-wasm-simd-threaded\.(mjs|wasm))$/,
  "chrono-node": /^dist\/cjs\/(package\.json|(?!locales\/(?!en\/)).+\.js)$/,
  "gpt-tokenizer":
    /^esm\/(package\.json|(encodingParams\/|_virtual\/.+\/)?[\w.]+\.js|(encoding|bpeRanks)\/o200k_base\.js)$/,
};

/** Any other package that the source imports is bundled, unless package.json lists it in `dependencies`. */
const deps = {
  neverBundle: Object.keys(COPIED).map((name) => new RegExp(`^${name}(/|$)`)),
  onlyBundle: false as const,
};

const quiet: UserConfig = { logLevel: "warn", checks: { pluginTimings: false, legacyCjs: false } };

/** V8 parses the models' coefficients from a string several times faster than it compiles them as code. */
const coefficientsAsText: Rolldown.Plugin = {
  name: "coefficients-as-text",
  load: {
    filter: { id: /coefficients.(words|embedders)\.json$/ },
    handler(file) {
      const text = JSON.stringify(JSON.parse(readFileSync(file, "utf8")));
      return { code: `export default JSON.parse(${JSON.stringify(text)});`, moduleType: "js" };
    },
  },
};

/** In CommonJS, Rolldown makes `undefined` of a built-in module's default export that is exported again, as the MCP SDK does with `process`. */
const globalProcess: Rolldown.Plugin = {
  name: "global-process",
  resolveId: { order: "pre", filter: { id: /^node:process$/ }, handler: () => "\0process.cjs" },
  load: (id) => (id === "\0process.cjs" ? "module.exports = process;" : null),
};

const library: UserConfig = {
  ...quiet,
  entry: {
    index: "src/index.ts",
    "ai-sdk": "src/surfaces/ai-sdk/index.ts",
    testing: "src/surfaces/testing/index.ts",
    "opencode-plugin": "src/surfaces/hooks/adapters/opencode-plugin.ts",
    worker: "src/models/local/worker.ts",
    "pdf-worker": "src/formats/documents/pdf/worker.ts",
  },
  plugins: [coefficientsAsText, bundledLicences(), copyPackages(COPIED)],
  dts: { entry: ["src/index.ts", "src/surfaces/*/index.ts"] },
  deps,
};

/** CommonJS, for a quick start: it needs no module loader, nor every lazy export of each built-in module. */
const commandLine: UserConfig = {
  ...quiet,
  entry: { cli: "src/surfaces/cli/main.ts" },
  format: "cjs",
  outExtensions: () => ({ js: ".js" }),
  dts: false,
  deps,
  // Less to read. Function names are kept for stack traces.
  minify: { mangle: { keepNames: true }, compress: { keepNames: { function: true, class: true } } },
  outputOptions: {
    // Each file costs as much to load as some ten thousand characters, so the common paths are kept in a few.
    // A group holds the modules that it names and all that they import, less what an earlier group holds.
    codeSplitting: {
      groups: [
        { name: "common", test: /src.core.(errors|limits|time|text.phrases)\.ts$|package\.json$/ },
        { name: "hook", test: /src.surfaces.hooks.hook\.ts$/ },
        { name: "wording", test: /src.(models.embedder|display.wording)\.ts$/ },
        { name: "store", test: /src.surfaces.hooks.(handle|alone)\.ts$/ },
      ],
    },
  },
  plugins: [
    globalProcess,
    coefficientsAsText,
    bundledLicences(),
    {
      name: "js-is-commonjs",
      generateBundle() {
        this.emitFile({ type: "asset", fileName: "package.json", source: '{ "type": "commonjs" }\n' });
      },
    },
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
    bundledLicences(),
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

export default defineConfig([library, commandLine, webConsole]);
