import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { DEFAULT_ENTAILER } from "../src/models/local/names.ts";
import { newUser } from "./support/cli.ts";
import { scratchFolder, scratchStore, times } from "./support/store.ts";

const BRIDGE = `# The Harbour Bridge

The bridge was designed by Dr. J. Marsh and opened on 19 March 1932. It is 1,149 metres
long and carries eight lanes of traffic.

- Tolls are not collected on Sundays.
- It is untrue that the arch was cast in Leeds.`;

/** Gives the same answer to everything, and keeps what it was asked. */
function scripted(entailment = { entails: 0.99, contradicts: 0 }) {
  const asked = [];
  const entail = async (premise, hypothesis) => {
    asked.push({ premise, hypothesis });
    return entailment;
  };
  return { id: "scripted", asked, entail };
}

async function verify(claim, source, entailer) {
  const { store } = await scratchStore({ entailer: entailer ?? "none" });
  return (await store.verify([{ claim, source }]))[0];
}

describe("a quotation", () => {
  it.each([
    ["The bridge was designed by Dr. J. Marsh and opened on 19 March 1932.", BRIDGE],
    ["It is 1,149 metres long and carries eight lanes of traffic.", BRIDGE],
    ["It is 1,149 metres long and carries eight lanes of traffic.", BRIDGE.replaceAll("\n", "\r\n")],
    ["Tolls are not collected on Sundays", BRIDGE],
    ["It rained. We stayed in.", "We met. It rained. We stayed in."],
    ["它长五百米。", "这座桥很旧。它长五百米。"],
    ["पुल पुराना है।", "नदी चौड़ी है। पुल पुराना है।"],
  ])("needs no model: %s", async (claim, source) => {
    const entailer = scripted();
    expect(await verify(claim, source, entailer)).toMatchObject({
      verdict: "supported",
      model: null,
      notices: [],
    });
    expect(entailer.asked).toEqual([]);
  });

  it("of only a part of a sentence goes to the model", async () => {
    const entailer = scripted({ entails: 0, contradicts: 0.99 });
    expect((await verify("the arch was cast in Leeds.", BRIDGE, entailer)).verdict).toBe("contradicted");
  });
});

describe("code overrules a model that passes everything", () => {
  it.each([
    ["The bridge opened on 19 March 1923.", BRIDGE, "unsupported", "1923"],
    ["The bridge opened on 19 April 1932.", BRIDGE, "unsupported", "April"],
    ["The bridge carries six lanes.", BRIDGE, "unsupported", "six"],
    ["The bridge was designed by Dr. Okafor.", BRIDGE, "unsupported", "Okafor"],
    ["It is 1,194 metres long and carries eight lanes of traffic.", BRIDGE, "contradicted", "1,149"],
    ["Tolls are collected on Sundays.", BRIDGE, "contradicted", "negation"],
    ["The tolls don't rise in winter.", "The tolls rise in winter.", "contradicted", "negation"],
    ["The low was 5 degrees.", "The low was -5 degrees.", "contradicted", "-5"],
    ["Version 4.1 is out.", "Version 4.10 is out.", "contradicted", "4.10"],
    ["这座桥长600米。", "这座桥长500米。", "contradicted", "500"],
    ["Мост не открыт.", "Мост открыт.", "contradicted", "negation"],
    ["The bridge is long.", "", "unsupported", "none"],
  ])("%s", async (claim, source, verdict, reason) => {
    expect(await verify(claim, source, scripted())).toMatchObject({
      verdict,
      reason: expect.stringContaining(reason),
    });
  });

  it.each([
    ["The bridge has 8 lanes and is 1149 m long.", BRIDGE],
    ["The bridge is over 1,000 metres long.", BRIDGE],
    ["The bridge opened in the 1930s.", BRIDGE],
    ["It was shipped on 2024-03-05.", "We shipped it on March 5th, 2024."],
    ["It cost $1,500,000.", "The cost was 1.5 million dollars."],
    ["It cost 2.5 million.", "The cost was $2.5M."],
    ["It has 250 rooms.", "There are two hundred and fifty rooms."],
    ["She led it from 2004 to 2009.", "She was its leader in 2004–09."],
    ["Ana Silva teaches Italian.", "She teaches the language of Italy."],
    ["طول الجسر هو 500 متر", "يبلغ طول الجسر ٥٠٠ متر"],
  ])("but not for another spelling: %s", async (claim, source) => {
    expect((await verify(claim, source, scripted())).verdict).toBe("supported");
  });

  it("to the end of a long claim", async () => {
    const claim = `${"The bridge carries traffic over the water. ".repeat(80)}It was painted in 1999.`;
    expect((await verify(claim, BRIDGE, scripted())).reason).toContain("1999");
  });
});

describe("evidence", () => {
  it("is found at the end of a long source, of which the model reads little", async () => {
    const source = `${times(20_000, (n) => `Crate ${n} left the yard on time.`).join(" ")} The night ferry sails from Oban.`;
    const entailer = scripted();
    const { evidence } = await verify("A ferry leaves Oban at night.", source, entailer);
    expect(evidence[0].text).toBe("The night ferry sails from Oban.");
    expect(entailer.asked[0].premise.length).toBeLessThan(2000);
  });

  it("is a span of the source, whatever the text", async () => {
    const { store } = await scratchStore();
    const piece = fc.oneof(
      fc.string({ unit: "grapheme" }),
      fc.constantFrom(". ", "\n", "。", " 1,5", "No", "Dr. "),
    );
    const text = fc.array(piece).map((pieces) => pieces.join(""));
    const property = fc.asyncProperty(text, text, async (claim, rest) => {
      const source = `A ${claim}${rest}`;
      const [{ evidence }] = await store.verify([{ claim: `A ${claim}`, source }]);
      expect(evidence.map(({ start, end }) => source.slice(start, end))).toEqual(
        evidence.map(({ text }) => text),
      );
    });
    await fc.assert(property, { seed: 1, numRuns: 200 });
  });
});

describe("without a model", () => {
  it("judges by words, and says why", async () => {
    const claim = "The bridge carries eight lanes.";
    expect(await verify(claim, BRIDGE)).toMatchObject({
      verdict: "supported",
      score: null,
      model: null,
      notices: [expect.stringContaining("No entailment model")],
    });
    expect((await verify(claim, BRIDGE, scratchFolder())).notices[0]).toContain("config.json is missing");
  });

  it("refuses an entailer that gives no probabilities", async () => {
    await expect(verify("The bridge is long.", BRIDGE, scripted({ entails: 7 }))).rejects.toThrow(
      "from 0 to 1",
    );
  });
});

describe("the default model", () => {
  it("tells what follows, in any script", { timeout: 600_000 }, async () => {
    const { store } = await scratchStore({ entailer: DEFAULT_ENTAILER });
    const rows = [
      ["Cars can drive over the bridge.", BRIDGE, "supported"],
      ["Crossing is free of tolls on Sundays.", BRIDGE, "supported"],
      ["The arch was cast in Leeds.", BRIDGE, "contradicted"],
      ["The bridge opened in 1932 after a long strike by its riveters.", BRIDGE, "unsupported"],
      ["中国的首都是北京。", "北京是中国的首都，人口很多。", "supported"],
      ["Казань — столица России.", "Москва — столица России и крупнейший город страны.", "contradicted"],
    ];
    const results = await store.verify(rows.map(([claim, source]) => ({ claim, source })));
    expect(results.map(({ verdict, model }) => [verdict, model])).toEqual(
      rows.map((row) => [row[2], DEFAULT_ENTAILER]),
    );
    expect((await store.status()).entailer).toEqual({ name: DEFAULT_ENTAILER, ready: true });
  });
});

describe("the command line", () => {
  const rows = [
    { id: 1, claim: "Tolls are not collected on Sundays.", source: BRIDGE, label: "supported" },
    { id: 2, claim: "Tolls are collected on Sundays.", source: BRIDGE, label: "REFUTES" },
    { id: 3, claim: "The bridge is painted grey.", source: BRIDGE, label: "not_supported" },
    { id: 4, claim: "Motorists pay nothing at weekends.", source: BRIDGE, label: "SUPPORTS" },
  ];
  const lines = rows.map((row) => JSON.stringify(row)).join("\n");

  it("prints a line of JSON for each row, in order", async () => {
    const { code, stdout, stderr } = await newUser().feed(lines, "verify", "-", "--json");
    const verdicts = stdout
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line).verdict);
    expect([code, ...verdicts]).toEqual([0, "supported", "contradicted", "unsupported", "unsupported"]);
    expect(stderr.match(/No entailment model/g)).toHaveLength(1);
  });

  it("names the line of a bad row", async () => {
    const outcome = await newUser().feed(`${lines}\n\n{"claim": "x"}`, "verify", "-");
    expect(outcome).toMatchObject({
      code: 1,
      stdout: "",
      stderr: expect.stringContaining("stdin line 6: source"),
    });
  });

  it("measures labelled claims, but not during an outage", async () => {
    const user = newUser();
    writeFileSync(join(user.cwd, "claims.jsonl"), lines);
    expect(await user.json("eval", "claims", "claims.jsonl")).toMatchObject({
      model: null,
      balancedAccuracy: { mean: 0.75, count: 4 },
      passed: 0.5,
      stopped: 1,
    });
    const outage = await user.run("eval", "claims", "claims.jsonl", "--entailer", user.home);
    expect(outage).toMatchObject({ code: 1, stdout: "", stderr: expect.stringContaining("is unavailable") });
  });
});

describe("a table or a list, even if the model would pass anything", () => {
  const BOATS =
    "| Boat | Length | Crossing time |\n|--|--|--|\n| Tern | 12 m | 40 min |\n| Skua | 18 m | 25 min |";
  const PLANS = "| | Basic | Pro |\n|--|--|--|\n| Seats | 3 | 20 |\n| Projects | 5 | 50 |";
  const LEVELS = "| Level | Window |\n|--|--|\n| 7 | 16 MiB |\n| 8 | 8 MiB |";
  const OWNERS = "| Service | Owner |\n|--|--|\n| Billing | Ana Reyes |\n| Search | Tom Okafor |";
  const KEPT = "- **Logs**: kept for 30 days\n- **Backups**: kept for\n  90 days";
  const TEAMS =
    "- Fruit team\n  - Lead: Ana Reyes\n  - Budget: $500\n- Dairy team\n  - Lead: Bob Shaw\n  - Budget: $900";
  const FERRIES = "1. Tern sails at 6.\n2. Skua sails at 9.";
  it.each([
    [BOATS, "Tern crosses in 40 min.", "Tern crosses in 25 min."],
    [BOATS, "The length of Skua is 18 m.", "The length of Skua is 25 m."],
    [BOATS, "Tern takes 40 min and Skua 25 min.", "Tern takes 25 min and Skua 40 min."],
    [
      `${times(300, (n) => `Notice ${n} is posted.`).join(" ")}\n\n${BOATS}`,
      "Skua takes 25 min.",
      "Skua takes 40 min.",
    ],
    [BOATS.replaceAll("\n", "\r\n"), "Skua takes 25 min.", "Skua takes 40 min."],
    [PLANS, "Basic has 3 seats.", "Basic has 20 seats."],
    [LEVELS, "Level 7 has a window of 16 MiB.", "Level 7 has a window of 8 MiB."],
    [OWNERS, "Ana Reyes owns Billing.", "Tom Okafor owns Billing."],
    [KEPT, "Backups are kept for 90 days.", "Backups are kept for 30 days."],
    [TEAMS, "The Fruit team's budget is $500.", "The Fruit team's budget is $900."],
    [TEAMS, "The Dairy team is led by Bob Shaw.", "The Dairy team is led by Ana Reyes."],
    [FERRIES, "The Skua leaves at 9.", "The Skua leaves at 6."],
  ])("supports a claim only by its own row or item (%#)", async (source, right, wrong) => {
    const verdicts = [await verify(right, source, scripted()), await verify(wrong, source, scripted())];
    expect(verdicts.map(({ verdict }) => verdict === "supported")).toEqual([true, false]);
  });

  it("shows the model that row alone, beside its heads", async () => {
    const entailer = scripted();
    await verify("Ana Reyes looks after Billing.", OWNERS, entailer);
    expect(entailer.asked[0].premise).toBe("Service: Billing; Owner: Ana Reyes.");
  });
});

it("a name or a size is the same with or without its space or markup", async () => {
  const source = "It is documented in [RFC8878](https://example.com), and has a window of `8MiB`.";
  const found = await verify("It is specified in RFC 8878, with a window of 8 MiB.", source, scripted());
  expect(found.verdict).toBe("supported");
});
