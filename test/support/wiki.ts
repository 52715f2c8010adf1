import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { scriptedModel } from "../../src/surfaces/testing/index.ts";
import { scratchFolder, scratchStore } from "./store.ts";

export const BRIDGE = `# Harbour Bridge

The Harbour Bridge opened in 1932. It was designed by Mara Quill.

The deck is 49 metres wide. The council thanked Mara Quill, who said "steel is patient" at the opening.
`;
export const FERRY = "# Ferry\n\nThe ferry leaves at dawn. Its captain once worked for Mara Quill.\n";
export const TUNNEL = "# Tunnel\n\nThe tunnel was dug in 1988. It carries four lanes.\n";

/** A new vault in a new store. */
export async function scratchWiki({ objectFormat = undefined, ...options } = {}) {
  const { store, scope, path } = await scratchStore(options);
  const root = join(scratchFolder(), "vault");
  const wiki = scope.wiki(root);
  if (objectFormat) execFileSync("git", ["init", "--quiet", `--object-format=${objectFormat}`, root]);
  await wiki.init();
  const git = (...words) =>
    execFileSync("git", ["-c", "user.name=Ana", "-c", "user.email=ana@localhost", ...words], {
      cwd: root,
      encoding: "utf8",
    }).trim();
  const read = (file) => readFileSync(join(root, file), "utf8");
  const write = (file, text) => {
    mkdirSync(dirname(join(root, file)), { recursive: true });
    writeFileSync(join(root, file), text);
  };
  const add = (...texts) =>
    wiki.add({ texts: texts.map((text) => ({ text, name: /\w[\w ]*/.exec(text)?.[0] })) });
  const said = async (page) => (await wiki.sentences(page)).sentences.map(({ text }) => text);
  const everything = async () =>
    (await Promise.all((await wiki.pages()).map(({ page }) => wiki.get(page))))
      .map(({ text }) => text)
      .join("\n");
  return { store, scope, path, root, wiki, git, read, write, add, said, everything };
}

/** The sources in a prompt: each with its page, and its passages as {cite, text}. */
export function sourcesIn(prompt) {
  return [...prompt.matchAll(/<source title="(.*?)"(.*)>\n([\s\S]*?)\n<\/source>/g)].map(
    ([, title, attributes, body]) => ({
      title,
      page: /page="(.*?)"/.exec(attributes)?.[1],
      passages: [...body.matchAll(/^(\[\^.{12}\]) (.*)/gm)]
        .map(([, cite, text]) => ({ cite, text }))
        .filter(({ text }) => !text.startsWith("#")),
    }),
  );
}

/** The citation of the passage in a prompt that has these words. */
export function citing(prompt, words) {
  return sourcesIn(prompt)
    .flatMap(({ passages }) => passages)
    .find(({ text }) => text.includes(words)).cite;
}

export function turn(...calls) {
  return { calls: [...calls.map(([name, input]) => ({ name, input })), { name: "finish", input: {} }] };
}

export function copied({ passages }) {
  return passages.map(({ cite, text }) => text.replace(/\.( |$)/g, `.${cite}$1`)).join("\n\n");
}

/** Writes each source's sentences onto its page, after `change` has had them. */
export function copying(change = (body) => body) {
  return ({ prompt }) =>
    turn(
      ...sourcesIn(prompt).map((source) => [
        "write_page",
        { path: source.page, body: change(copied(source), source) },
      ]),
    );
}

/** Finds every sentence supported, but for what `judge` and `extra` say. */
export function judging(judge = () => ({}), extra = () => ({})) {
  return ({ prompt }) => {
    const passages = sourcesIn(prompt).flatMap((source) => source.passages);
    const listed = [...prompt.matchAll(/^(\d+)\. (JUDGE )?(.*) (\[\^.{12}\])+$/gm)].map(
      ([, number, isJudged, text, cite]) => ({ number: Number(number), isJudged, text, cite }),
    );
    const claims = listed
      .filter(({ isJudged }) => isJudged)
      .map(({ number, text, cite }) => ({
        sentence: number,
        verdict: "supported",
        critical: false,
        quote: passages
          .find((passage) => passage.cite === cite)
          .text.split(" ", 4)
          .join(" "),
        ...judge(text),
      }));
    const numbersOf = (words) =>
      [...prompt.matchAll(/^(\d+)\. (.*)/gm)]
        .filter(([, , text]) => text.includes(words))
        .map(([, number]) => Number(number));
    const nothing = {
      contradictions: [],
      points: [],
      injections: [],
      notes: [],
      covered: [],
      duplicates: [],
    };
    return { json: { claims, ...nothing, ...extra(numbersOf, prompt) } };
  };
}

export function failing(status = 503) {
  return Response.json({ error: { message: "Down for now." } }, { status, headers: { "retry-after": "0" } });
}

/** Answers each kind of request with the function of that name, which a test may replace as it goes. */
export function crewOf(given = {}) {
  const crew = {
    classify: () => ({ json: { class: "article" } }),
    write: copying(),
    repair: () => turn(),
    review: judging(),
    overwrites: () => undefined,
    ...given,
    asked: [],
    count: (kind) => crew.asked.filter((each) => each.kind === kind).length,
    last: (kind) => crew.asked.findLast((each) => each.kind === kind).prompt,
    script(request) {
      const { prompt, tools } = request;
      const writing = prompt.includes("<problems>") ? "repair" : "write";
      const reviewing = prompt.includes("<removed")
        ? "overwrites"
        : prompt.includes("<draft>")
          ? "review"
          : "classify";
      const kind = tools.length > 0 ? writing : reviewing;
      crew.asked.push({ kind, prompt });
      return crew[kind](request);
    },
  };
  return crew;
}

/** A vault whose store has a scripted model for every role. */
export async function staffedWiki(given = {}, options = {}) {
  const crew = crewOf(given);
  return { crew, ...(await scratchWiki({ model: scriptedModel(crew.script), ...options })) };
}
