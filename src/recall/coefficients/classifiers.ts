/** These are large, so they are loaded only when a text is classified. */
export { default as EMBEDDERS } from "./embedders.json" with { type: "json" };
export { default as WORDS } from "./words.json" with { type: "json" };
