import { readFile } from "node:fs/promises";
import { Hono } from "hono";
import type { Env } from "./env.ts";

const FILES = {
  "/": ["index.html", "text/html"],
  "/app.js": ["app.js", "text/javascript"],
  "/style.css": ["style.css", "text/css"],
  "/icon.svg": ["icon.svg", "image/svg+xml"],
};

/** A second line of defence: even if stored text were rendered as HTML, it could not run or load anything. */
const HEADERS = {
  "Content-Security-Policy":
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  "X-Content-Type-Options": "nosniff",
  "Referrer-Policy": "no-referrer",
  "Cache-Control": "no-cache",
};

/** The console's files, which are built into a folder beside this code. */
export function consoleFiles(): Hono<Env> {
  const app = new Hono<Env>();
  for (const [route, [name, type]] of Object.entries(FILES)) {
    app.get(route, async (c) => {
      const text = await readFile(new URL(`./console/${name}`, import.meta.url), "utf8");
      return c.body(text, 200, { ...HEADERS, "Content-Type": `${type}; charset=utf-8` });
    });
  }
  return app;
}
