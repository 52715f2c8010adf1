import fc from "fast-check";
import { parse } from "jsonc-parser";
import { expect, test } from "vitest";
import { jsonFile } from "./settings-file.ts";

const isOurs = (item) => item === "ours" || item?.command === "ours";
const file = jsonFile("settings.json", [
  { path: ["mcpServers", "bethink"], fields: { args: ["mcp"] } },
  { path: ["hooks", "Stop"], items: [{ hooks: [{ command: "ours" }] }], isOurs },
  { path: ["permissions", "allow"], items: ["ours"], isOurs },
]);

const some = (fields) => fc.record(fields, { requiredKeys: [] });
const list = fc.array(fc.oneof(fc.string(), fc.constant({ hooks: [{ command: "theirs" }] })), {
  maxLength: 2,
});
const settings = some({
  model: fc.string(),
  mcpServers: some({ other: fc.constant({}) }),
  hooks: some({ Stop: list, Start: list }),
  permissions: some({ allow: list, deny: list }),
});
const styles = [
  (text) => text,
  (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}\r\n`,
  (text) => `// Mine\n${text.replaceAll("\n", " // Why,\n")}\n`,
  (text) => text.replace(/(?<=[\]}"])\n/g, ",\n"),
];

test("removing undoes adding to the byte, in any layout, and adding twice changes nothing", () => {
  const layout = fc.constantFrom(0, 2, 4, "\t");
  fc.assert(
    fc.property(settings, layout, fc.constantFrom(...styles), (theirs, indent, style) => {
      const original = style(JSON.stringify(theirs, null, indent));
      const added = file.add(original);
      expect(parse(added).permissions.allow).toEqual([...(theirs.permissions?.allow ?? []), "ours"]);
      expect(file.add(added)).toBe(added);
      expect(file.remove(added, file.emptySections(original))).toBe(original);
    }),
    { seed: 17, numRuns: 1000 },
  );
});

test("what the user adds after bethink's entries, or inside its group of hooks, stays", () => {
  const edited = JSON.parse(file.add(undefined));
  edited.hooks.Stop[0].hooks.push({ command: "theirs" });
  edited.permissions.allow.push("theirs");
  expect(JSON.parse(file.remove(JSON.stringify(edited, null, 2), []))).toEqual({
    hooks: { Stop: [{ hooks: [{ command: "theirs" }] }] },
    permissions: { allow: ["theirs"] },
  });
});

test("a section of the wrong type is named, and not overwritten", () => {
  expect(() => file.add('{ "hooks": { "Stop": "say done" } }')).toThrow('"hooks.Stop" is not a list');
});
