/** The bundler's plugins that put other people's packages into `dist`, unchanged and with their licences. */
import { cpSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { join, sep } from "node:path";
import type { Rolldown } from "tsdown";

const LICENCE_FILE = /^(licen[cs]e|notice|third.?party)/i;

/**
 * Copies the files that match each package's pattern to `node_modules` in the output folder, where Node finds
 * them by the package's name. The build fails if a pattern matches nothing, as it may after an upgrade.
 */
export function copyPackages(packages: Record<string, RegExp>): Rolldown.Plugin {
  return {
    name: "copy-packages",
    writeBundle({ dir = "dist" }) {
      for (const [name, pattern] of Object.entries(packages)) {
        const source = join("node_modules", name);
        const files = readdirSync(source, { recursive: true, encoding: "utf8" }).filter((file) =>
          pattern.test(file.replaceAll(sep, "/")),
        );
        if (files.length === 0) this.error(`No file of ${name} matches ${pattern}.`);
        for (const file of ["package.json", ...files]) cpSync(join(source, file), join(dir, source, file));
      }
    },
    generateBundle() {
      for (const name of Object.keys(packages)) this.emitFile(licenceFile(join("node_modules", name)));
    },
  };
}

/** Writes the licence of each package that was bundled to `licenses` in the output folder. */
export function bundledLicences(): Rolldown.Plugin {
  return {
    name: "bundled-licences",
    generateBundle(_options, bundle) {
      const modules = Object.values(bundle).flatMap((file) => (file.type === "chunk" ? file.moduleIds : []));
      const folders = modules.flatMap(
        (id) => /^[^\0]*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(id.replaceAll(sep, "/")) ?? [],
      );
      const files = new Map([...new Set(folders)].map(licenceFile).map((file) => [file.fileName, file]));
      for (const file of files.values()) this.emitFile(file);
    },
  };
}

function licenceFile(folder: string): Rolldown.EmittedAsset {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const fileName = `${name.replace("@", "").replace("/", "-")}.txt`;
  const own = readdirSync(folder).filter((file) => LICENCE_FILE.test(file));
  // A few packages are published without their licence's text, which is then kept here.
  const paths = own.length > 0 ? own.map((file) => join(folder, file)) : [join("scripts/licenses", fileName)];
  if (!paths.every(existsSync)) throw new Error(`${name} has no licence file. Add its text as ${paths[0]}.`);
  const texts = paths.map((path) => readFileSync(path, "utf8"));
  return {
    type: "asset",
    fileName: `licenses/${fileName}`,
    source: [`${name} ${version} (${license})`, ...texts].join("\n\n"),
  };
}
