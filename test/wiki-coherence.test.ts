/** What the writer and the reviewer see of the wiki, and what code does with their replies. */
import { describe, expect, test } from "vitest";
import { times } from "./support/store.ts";
import {
  BRIDGE,
  citing,
  copied,
  copying,
  FERRY,
  judging,
  sourcesIn,
  staffedWiki,
  TUNNEL,
  turn,
} from "./support/wiki.ts";

const PAGE = "wiki/sources/Harbour Bridge.md";
const SURVEY = "# Survey\n\nThe deck of the Harbour Bridge is 52 metres wide.\n\nThe tunnel has six lanes.\n";
const PLOTS = `# Plots\n\n${times(30, (plot) => `Plot ${plot} is clay.`).join("\n\n")}`;

/** Reports each pair of sentences, named by some of their words, that the reviewer is shown. */
const disputing = (...pairs) =>
  judging(undefined, (numbersOf) => ({
    contradictions: pairs.flatMap(([words, others]) =>
      numbersOf(words).flatMap((sentence) =>
        numbersOf(others).map((other) => ({ sentence, other, about: words })),
      ),
    ),
  }));
const writingAt = (path, fields = {}) => {
  return ({ prompt, messages }) =>
    messages.length > 2
      ? turn()
      : turn(["write_page", { path, body: copied(sourcesIn(prompt)[0]), ...fields }]);
};

test("in a vault of 2,000 pages, the prompts are bounded and hold what each passage touches", async () => {
  const { wiki, crew, add, write } = await staffedWiki({ review: disputing(["52 metres", "49 metres"]) });
  for (const plot of times(2_000, (plot) => plot))
    write(`wiki/entities/Allotment ${plot}.md`, `Allotment ${plot} has a shed.\n`);
  write("wiki/entities/Underpass.md", "---\naliases: [Tunnel]\n---\n\nIt carries four lanes.\n");
  write("wiki/topics/Widths.md", "The deck is 49 metres wide.\n");
  await add(SURVEY);
  await wiki.compile();
  for (const prompt of [crew.last("write"), crew.last("review")]) {
    expect(prompt).toContain("It carries four lanes.");
    expect(prompt).toContain("The deck is 49 metres wide.");
    expect(prompt.length).toBeLessThan(16_000);
  }
  expect(crew.last("write")).toMatch(/<index pages="\d+ of 2002"[\s\S]*Underpass = Tunnel/);
  expect((await wiki.inbox())[0].text).toContain("49 metres wide.\nIt cites no source.");
}, 120_000);

describe("a contradiction", () => {
  test("is published, reported with both sentences and citations, and goes with either source", async () => {
    const { wiki, crew, add, said } = await staffedWiki({ review: disputing(["52 metres", "49 metres"]) });
    await add(BRIDGE, TUNNEL);
    await wiki.compile();
    const old = citing(crew.last("write"), "49 metres");
    await add(SURVEY);
    expect((await wiki.compile()).batches).toMatchObject([{ status: "published", contradictions: 1 }]);
    expect(await said("Survey")).toHaveLength(2);
    const text = [
      "wiki/sources/Survey.md says: The deck of the Harbour Bridge is 52 metres wide.",
      `Source: ${citing(crew.last("write"), "52 metres")} text/Survey.md\n`,
      `${PAGE} says: The deck is 49 metres wide.`,
      `Source: ${old} text/Harbour Bridge.md`,
    ].join("\n");
    expect(await wiki.inbox()).toMatchObject([{ kind: "contradiction", title: "52 metres", text }]);
    await wiki.remove("Harbour Bridge");
    expect(await wiki.inbox()).toEqual([]);
  });

  test("within a batch is reported once, outlives a repair, and is dropped if the writer made it up", async () => {
    const pairs = disputing(
      ["52 metres", "49 metres"],
      ["49 metres", "52 metres"],
      ["nine lanes", "four lanes"],
    );
    const catching = judging((text) =>
      text.includes("nine") ? { verdict: "contradicted", critical: true } : {},
    );
    const { wiki, add } = await staffedWiki({
      write: copying((body) => body.replace("six", "nine")),
      review: (request) => ({ json: { ...pairs(request).json, claims: catching(request).json.claims } }),
      repair: () => turn(["edit_page", { path: "wiki/sources/Survey.md", old: "nine", new: "six" }]),
    });
    await add(BRIDGE, TUNNEL, SURVEY);
    await wiki.compile();
    expect(await wiki.inbox()).toMatchObject([{ title: "52 metres" }]);
  });
});

describe("one subject has one page", () => {
  test.each([
    ["a source page's name", "wiki/entities/harbour-bridge.md", {}],
    ["an alias", "wiki/entities/The Coathanger.md", {}],
    ["its own alias", "wiki/entities/Big Arch.md", { aliases: ["Harbour Bridge"] }],
  ])("a new page is refused for %s", async (_, path, fields) => {
    const { wiki, crew, add } = await staffedWiki({
      write: writingAt(PAGE, { aliases: ["The Coathanger"] }),
    });
    await add(BRIDGE);
    await wiki.compile();
    expect(crew.last("review")).toContain("JUDGE LABEL The Coathanger");
    crew.write = writingAt(path, fields);
    await add(SURVEY);
    await wiki.compile({ repairs: 0 });
    expect(crew.last("write")).toContain(`That subject has a page: ${PAGE}.`);
    expect(await wiki.pages()).toHaveLength(1);
  });

  test("a source is sent to the page that already has its name", async () => {
    const { wiki, crew, add, write } = await staffedWiki({ write: () => turn() });
    write("wiki/entities/Dawn boat.md", "---\naliases: Ferry\n---\n\nIt is green.\n");
    await add(FERRY);
    await wiki.compile({ repairs: 0 });
    expect(sourcesIn(crew.last("write"))).toMatchObject([{ page: "wiki/entities/Dawn boat.md" }]);
  });

  test("a duplicate that the reviewer finds in the index is merged", async () => {
    const [full, short] = ["wiki/entities/Mara Quill.md", "wiki/entities/Mara.md"];
    const { wiki, crew, add, read } = await staffedWiki({ write: writingAt(full) });
    await add(BRIDGE);
    await wiki.compile();
    crew.write = writingAt(short);
    crew.review = judging(undefined, () => ({ duplicates: [{ page: short, of: full }] }));
    crew.repair = ({ prompt }) => {
      const [, text] = /<page path=.*>\n([\s\S]*?)\n<\/page>/.exec(prompt);
      return turn(
        ["add_to_page", { path: full, heading: "", text, aliases: ["Mara"] }],
        ["delete_page", { path: short }],
      );
    };
    await add(FERRY);
    await wiki.compile();
    expect(await wiki.pages()).toMatchObject([{ page: full }]);
    expect(read(full)).toMatch(/aliases:\n {2}- Mara\n[\s\S]*leaves at dawn/);
  });
});

describe("cost", () => {
  test("six short sources take one call to write and one to review, as estimated", async () => {
    const { wiki, add } = await staffedWiki();
    await add(...times(6, (plot) => `# Plot ${plot}\n\nPlot ${plot} is clay.`));
    expect([(await wiki.estimate()).calls, (await wiki.compile()).usage.calls]).toEqual([2, 2]);
  });

  test("only a source of several parts is classified, and a failure leaves it unclassified", async () => {
    const { wiki, crew, add } = await staffedWiki({
      classify: ({ prompt }) => (prompt.includes("Almanac") ? { json: { class: "book" } } : "No idea."),
      write: () => ({ calls: [{ name: "finish", input: { nothingToAdd: "It is noise." } }] }),
    });
    const long = times(60, (day) => `Day ${day} was ${"very ".repeat(180)}wet.`).join("\n\n");
    await add(`# Almanac\n\n${long}`, `# Diary\n\n${long}`, FERRY);
    await wiki.compile();
    const classes = (await wiki.sources()).map(({ compiled }) => compiled.class);
    expect(classes).toEqual(["book", "unclassified", "unclassified"]);
    expect(crew.asked.filter(({ kind, prompt }) => kind === "classify" && prompt.includes("Ferry"))).toEqual(
      [],
    );
    expect(crew.asked.find(({ kind }) => kind === "write").prompt).toContain('class="book"');
  });

  test("the verifier's doubts go to the reviewer, with no repair", async () => {
    const entailer = { id: "trusting", entail: async () => ({ entails: 0.99, contradicts: 0 }) };
    const { wiki, crew, add } = await staffedWiki(
      { write: copying((body) => body.replace("1932", "1923")) },
      { entailer },
    );
    await add(BRIDGE);
    await wiki.compile();
    expect(crew.count("repair")).toBe(0);
    expect(crew.last("review")).toMatch(/<doubts>\nSentence 1: .*\n<\/doubts>/);
  });

  test("a repair and its review get only the passages at issue, and the missing point is kept", async () => {
    const point = {
      point: "The seventh is clay.",
      importance: "critical",
      quote: "Plot 7 is clay",
      coveredBy: [],
    };
    const { wiki, crew, add, said } = await staffedWiki({
      write: copying((body) => body.replace(/Plot 7 is clay\S+/, "")),
      review: judging(undefined, (numbersOf) => ({
        points: [point],
        covered: [{ point: 1, by: numbersOf("Plot 7 ") }],
      })),
      repair: ({ prompt }) =>
        turn([
          "add_to_page",
          { path: "wiki/sources/Plots.md", heading: "", text: `Plot 7 is clay.${citing(prompt, "Plot 7 ")}` },
        ]),
    });
    await add(PLOTS);
    await wiki.compile();
    expect(await said("Plots")).toHaveLength(30);
    expect(["repair", "review"].map((kind) => sourcesIn(crew.last(kind))[0].passages.length)).toEqual([1, 3]);
    expect(crew.last("review")).toContain("Point 1: The seventh is clay.");
  });
});

test.each(["```CITE", "```\nCITE", "```\n\nCITE"])(
  "code that ends with %j is cited, and is no empty sentence",
  async (end) => {
    const { wiki, add } = await staffedWiki({
      write: ({ prompt }) => {
        const code = `\`\`\`sh\nraise --deck\n${end.replace("CITE", citing(prompt, "```sh"))}`;
        const body = `${code}\n\nIt takes a minute.${citing(prompt, "minute")}`;
        return turn(["write_page", { path: "wiki/topics/Raising.md", body }]);
      },
      review: judging((text) => ({ quote: text })),
    });
    await add("# Manual\n\n```sh\nraise --deck\n```\n\nIt takes a minute.\n");
    await wiki.compile();
    expect((await wiki.sentences("Raising")).sentences.map(({ text }) => text)).toEqual([
      "raise --deck",
      "It takes a minute.",
    ]);
    expect((await wiki.lint()).ok).toBe(true);
  },
);
