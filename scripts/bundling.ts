/** The bundler's plugins that make the command line start quickly. */
import { readFileSync } from "node:fs";
import type { Rolldown } from "tsdown";

const LATE = "\0late:";

/** Replaces a piece of one module. The build fails if a new version of the module lacks the piece. */
export function rewrite(id: RegExp, slow: string, quick: string): Rolldown.Plugin {
  function handler(code: string, file: string): string {
    if (!code.includes(slow)) throw new Error(`${file} no longer holds ${slow}`);
    return code.replace(slow, quick);
  }
  return { name: "rewrite", transform: { filter: { id }, handler } };
}

/** Loads an outside package when the first module that imports it runs, and not at the top of its chunk. */
export function lateRequires(): Rolldown.Plugin {
  return {
    name: "late-requires",
    resolveId: {
      order: "pre",
      filter: { id: /^[@a-z]/ },
      async handler(id, importer, { kind }) {
        if (importer?.startsWith(LATE)) return { id, external: true };
        const isOutside = kind === "import-statement" && (await this.resolve(id, importer))?.external;
        return isOutside ? { id: `${LATE}${id}.cjs`, moduleSideEffects: false } : null;
      },
    },
    load: (id) =>
      id.startsWith(LATE) ? `module.exports = require("${id.slice(LATE.length, -".cjs".length)}");` : null,
  };
}

/**
 * Makes each chunk into the one function that launch.ts calls. A script that
 * is started from bytecode cannot use `import()`, so it is handed the launcher's.
 */
export function launchable(): Rolldown.Plugin {
  return {
    name: "launchable",
    generateBundle(_options, bundle) {
      for (const chunk of Object.values(bundle).filter((file) => file.type === "chunk")) {
        // Every name that is defined has been shortened. Rolldown leaves one undefined for `export *` of another chunk's module.
        const [dangling] = /\binit_\w+\(\)/.exec(chunk.code) ?? [];
        if (dangling)
          this.error(`${chunk.fileName} calls ${dangling}. Import that module through its index.`);
        const body = importsIn(this.parse(chunk.code))
          .sort((a, b) => b - a)
          .reduce((code, at) => `${code.slice(0, at)}__${code.slice(at)}`, chunk.code);
        chunk.code = `(function (exports, require, __filename, __import) {"use strict";${body}\n})`;
      }
    },
  };
}

/** Where each `import()` starts. */
function importsIn(node: unknown): number[] {
  if (node === null || typeof node !== "object") return [];
  const { type, start } = node as { type?: string; start: number };
  return [...(type === "ImportExpression" ? [start] : []), ...Object.values(node).flatMap(importsIn)];
}

/** V8 parses large JSON from a string several times faster than it compiles the same as code. */
export function jsonAsText(id: RegExp): Rolldown.Plugin {
  function handler(file: string): Rolldown.SourceDescription {
    const text = JSON.stringify(JSON.parse(readFileSync(file, "utf8")));
    return { code: `export default JSON.parse(${JSON.stringify(text)});`, moduleType: "js" };
  }
  return { name: "json-as-text", load: { filter: { id }, handler } };
}
