/** From the top down. Each may import only those after it. */
const LAYERS =
  "surfaces app features operations|services display memory recall runs store models formats core".split(" ");

/** The features that others build on. */
const FOUNDATIONS = "memories|transfer|ask|verify|agent";

const downwardsOnly = LAYERS.slice(1).map((layer, index) => ({
  name: `${layer}-imports-down-only`,
  from: { path: `^src/(${layer})/` },
  to: { path: `^src/(index\\.ts|(${LAYERS.slice(0, index + 1).join("|")})/)` },
}));

const rules = [
  ...downwardsOnly,
  {
    name: "every-folder-is-a-layer",
    from: {},
    to: { path: "^src/[^/]+/", pathNot: `^src/(${LAYERS.join("|")})/` },
  },
  {
    name: "features-stay-apart",
    // A brief also holds lessons.
    from: { path: "^src/features/([^/]+)/", pathNot: "^src/features/unasked/operations/prompts" },
    to: { path: "^src/features/", pathNot: `^src/features/($1|${FOUNDATIONS})/` },
  },
  {
    name: "core-has-no-io",
    from: { path: "^src/core/" },
    to: { dependencyTypes: ["core"], pathNot: "^(node:)?crypto$" },
  },
  {
    name: "no-cycles",
    from: {},
    to: { circular: true },
  },
];

export default {
  forbidden: rules.map((rule) => ({ ...rule, severity: "error" })),
  options: {
    doNotFollow: { path: "node_modules" },
    exclude: { path: "\\.test\\.ts$" },
    tsPreCompilationDeps: true,
  },
};
