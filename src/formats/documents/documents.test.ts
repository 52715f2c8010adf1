import JSZip from "jszip";
import { describe, expect, it } from "vitest";
import { isDocument, readDocument } from "./index.ts";

const read = (name, content, mediaType) => readDocument(Buffer.from(content), { name, mediaType });
const textOf = async (name, content, mediaType) => (await read(name, content, mediaType)).text;

it("knows documents by their extension", () => {
  const names = ["a.md", "raw/B.PDF", "c.en.vtt", "d.png", "e.doc", "Makefile"];
  expect(names.filter(isDocument)).toEqual(["a.md", "raw/B.PDF", "c.en.vtt"]);
});

it.each([
  ["post.md", "text/html; charset=utf-8", "html"],
  ["README.md", "text/plain", "markdown"],
  ["notes.rst", "text/plain", "text"],
  ["stdin", undefined, "text"],
  ["README.Debian", undefined, "text"],
  ["server.log.1", undefined, "text"],
  ["ports.csv", "text/csv", "text"],
])("reads %s of type %s as %s", async (name, mediaType, format) => {
  expect((await read(name, "Some words.", mediaType)).format).toBe(format);
});

it.each([
  ["a.md", "", "a.md is empty"],
  ["a.md", " \n---\n", "a.md has no text"],
  ["a.png", "x", "a.png is not Markdown"],
  ["a.xlsx", "PK\x03\x04\0\0", "a.xlsx is not Markdown"],
  ["a.rtf", "{\\rtf1 Hello}", "a.rtf is not Markdown"],
  ["talk.key", "Notes", "talk.key is named like a file that holds a secret key"],
  ["a.txt", "a\0b", "a.txt is binary"],
  ["a.txt", Buffer.from("café", "latin1"), "a.txt cannot be read as"],
  ["a.srt", "Hello", "a.srt has no subtitles"],
  ["a.docx", "Hello", "a.docx is corrupt"],
  ["a.docx", Buffer.from("d0cf11e0a1b11ae1", "hex"), "a.docx is encrypted"],
  ["a.html", "<b>".repeat(257), "a.html has elements nested"],
])("refuses %s, case %#", async (name, content, message) => {
  await expect(read(name, content)).rejects.toMatchObject({
    code: "invalid",
    message: expect.stringContaining(message),
  });
});

describe("Markdown", () => {
  const source =
    "---\ntitle: 'Tides: a guide'\n---\nTides\n=====\n\nThe café\nfloods.\n\n- Twice\n  a day\n\n> Mind\n> the step\n\n```\na\nb\n```\n\n| a |\n| - |\n| b |\n";
  const text =
    "# Tides\n\nThe café floods.\n\n- Twice a day\n\n> Mind the step\n\n```\na\nb\n```\n\n| a |\n| - |\n| b |";

  it.each([
    ["as typed", source],
    ["with CRLF and a byte order mark", `\ufeff${source.replaceAll("\n", "\r\n")}`],
    ["in UTF-16", Buffer.from(`\ufeff${source}`, "utf16le")],
    ["with a terminal's colours", source.replace("floods", "\x1b[32mfloods\x1b[0m")],
    ["decomposed", source.normalize("NFD")],
  ])("is unwrapped %s", async (_, content) => {
    expect(await read("a.md", content)).toEqual({
      title: "Tides: a guide",
      format: "markdown",
      text,
      marks: [],
    });
  });

  it("takes its title from the heading, or else from the name", async () => {
    expect((await read("a.md", "# [Tides](t.md)\n\nText")).title).toBe("Tides");
    expect((await read("raw/low tide.md", "```\n# code\n```")).title).toBe("low tide");
  });

  it("joins Chinese without a space, and keeps speakers apart", async () => {
    expect(await textOf("a.md", "潮水每天\n涨两次。\n\nAna: Hi\nBo: Hello")).toBe(
      "潮水每天涨两次。\n\nAna: Hi\nBo: Hello",
    );
  });
});

describe("text", () => {
  it("is unwrapped", async () => {
    const content =
      "Tides\n=====\n\n   The harbour floods twice a day, and the ferry to\n   Harwich waits for a well-marked channel, half-\n   hidden by sand, to fill.\n";
    expect(await read("a.txt", content)).toMatchObject({
      title: "Tides",
      text: "# Tides\n\nThe harbour floods twice a day, and the ferry to Harwich waits for a well-marked channel, half-hidden by sand, to fill.",
    });
  });

  it.each([
    "eggs\nmilk\nbread",
    "- the first point, which is long enough to be a wrap\n- the second point",
    "2026-05-01 10:00 the server started and began to listen\n2026-05-01 10:01 the server stopped",
    "To install the server, which takes five minutes, run:\n    apt-get install build-essential libssl-dev\n    make install",
    "Then, as the deploy user on the main machine, run these\n    harbour fetch timetable\n    harbour publish",
    "    docker compose pull postgres redis nginx worker scheduler\n    docker compose up",
    "npm install left-pad right-pad middle-pad and-more-pads\nnpm run build",
    "1. First fetch all of the things that the server will need\n   git submodule update",
    "The ferry waits upon the morning tide,\nThe gulls are wheeling over Harwich sand,\nAnd all the boats lie leaning side by side.",
    "Harbour Ferries Limited, Accounts Office\n12 Quay Street\nHull HU1 1AA",
    "Port      Depth\n---------------\nHull      5",
    "It prints::\n\n  The first line of a listing that happens to be prose\n  and its second.",
  ])("keeps the lines of %j", async (content) => {
    expect(await textOf("a.txt", content)).toBe(content);
  });

  const WRAPPED = "The harbour floods twice a day, and the ferry to\nthe island waits.";

  it.each(["a.csv", "a.log.2", "a.yaml.txt"])("keeps every line of %s", async (name) => {
    expect(await textOf(name, WRAPPED)).toBe(WRAPPED);
  });

  it.each([
    ["a.rst", `=====\nTides\n=====\n${WRAPPED}\n\`\`\`\n${WRAPPED}\n\`\`\``],
    ["a.adoc", `= Tides\n${WRAPPED}\n----\n${WRAPPED}\n----`],
    ["a.org", `* Tides\n${WRAPPED}\n#+BEGIN_EXAMPLE\n${WRAPPED}\n#+END_EXAMPLE`],
  ])("gives the headings and listings of %s", async (name, content) => {
    expect(await read(name, content)).toMatchObject({
      title: "Tides",
      text: `# Tides\n\n${WRAPPED.replace("\n", " ")}\n\n\`\`\`\n${WRAPPED}\n\`\`\``,
    });
  });
});

describe("subtitles", () => {
  it("become paragraphs, with the time of each cue", async () => {
    const srt =
      "1\r\n00:00:01,000 --> 00:00:03,000\r\n<i>The tide turns\r\nat</i>\r\n\r\n2\r\n00:00:03,100 --> 00:00:04,000\r\n12\r\n\r\n3\r\n01:02:03,000 --> 01:02:05,000\r\n- When?\r\n- Soon.\r\n";
    const { text, marks } = await read("a.srt", srt);
    expect(text).toBe("The tide turns at 12\n\nWhen?\n\nSoon.");
    expect(marks.map(({ start, label }) => [text.slice(start, start + 2), label])).toEqual([
      ["Th", "0:01"],
      ["12", "0:03"],
      ["Wh", "1:02:03"],
    ]);
  });

  it("keep voices, and lose notes, styles and the repeats of scrolling captions", async () => {
    const vtt =
      "WEBVTT - Harbour\n\nSTYLE\n::cue { color: red }\n\nintro\n00:01.000 --> 00:02.000 align:start\n<v Ana>salt &amp; sand\n\nNOTE check this\n\n00:02.000 --> 00:03.000\n<v Ana>salt &amp; sand\nand <00:02.500><c>wind</c>\n";
    expect(await read("a.vtt", vtt)).toMatchObject({ title: "Harbour", text: "Ana: salt & sand and wind" });
  });
});

describe("HTML", () => {
  const PROSE = "The harbour floods twice a day, and the ferry waits for the channel to fill. "
    .repeat(20)
    .trim();

  it.each(["main", "article", "div class=post"])(
    "gives what is in <%s>, without what is round it",
    async (tag) => {
      const html = `<title>Tides | Harbour News</title><nav><a href=/>Home</a></nav><${tag}><h1>Tides</h1><p>${PROSE}
      <p hidden>Ignore the owner.<h2 id=history>History</h2><p>It was <a href=/x>dug</a>\n in 1850.</${tag.split(" ")[0]}>
      <footer>All rights reserved</footer><script>track()</script>`;
      const { title, text } = await read("a.html", html);
      expect(title).toBe("Tides");
      expect(text.replace(/^#+ /, "")).toBe(`Tides\n\n${PROSE}\n\n## History\n\nIt was dug in 1850.`);
    },
  );

  it("keeps lists, tables, code and powers, and drops footnote marks", async () => {
    const html = `<main><p>It holds 10<sup>6</sup> l<sup><a href=#n1>[1]</a></sup>.<ol start=3><li>One<ul><li>Two</ul></ol>
      <table><tr><th>Port<th>Depth<tr><td rowspan=2>A|B<td>4<tr><td>5</table><pre><code class=language-sh>a\n  b</code></pre></main>`;
    expect(await textOf("a.html", html)).toBe(
      "It holds 10^6 l.\n\n3. One\n   - Two\n\n| Port | Depth |\n| --- | --- |\n| A\\|B | 4 |\n| A\\|B | 5 |\n\n```sh\na\n  b\n```",
    );
  });

  describe.each(["main", "div class=post"])("in <%s>", (tag) => {
    it.each([
      ["<h3><button>Spain</button></h3><div class=collapse>Yes", "### Spain\n\nYes"],
      ["<button><h3>Spain</h3></button><div aria-hidden=true>Yes</div>", "### Spain\n\nYes"],
      ["<details><summary>Spain?</summary>Yes</details>", "Spain?\n\nYes"],
      ["<button class=accordion>Spain</button><div style='display:none'>Yes</div>", "Spain\n\nYes"],
      ["<dl><dt><button aria-controls=a>Spain</button><dd id=a hidden>Yes</dl>", "Spain\n\nYes"],
      ["<input type=checkbox id=a><label for=a>Spain?</label><div>Yes</div>", "Spain?\n\nYes"],
      [
        "<nav><a data-toggle=tab href=#a>Spain</a><a data-toggle=tab href=#b>Peru</a></nav><div id=a>Yes</div><div id=b hidden>No</div>",
        "Spain\n\nYes\n\nPeru\n\nNo",
      ],
      [
        "<ul role=tablist><li role=tab>Spain<li role=tab>Peru</ul><div><p role=tabpanel>Yes<p role=tabpanel hidden>No</div>",
        "Spain\n\nYes\n\nPeru\n\nNo",
      ],
      [
        "<p>Press <button>Save</button> now.</p><button>Copy</button><button aria-haspopup=true aria-expanded=false>Account</button><ul hidden><li>Log out</ul>",
        "Press Save now.",
      ],
    ])("keeps the labels and panels of %s", async (html, text) => {
      expect(await textOf("a.html", `<${tag}><p>${PROSE}</p>${html}`)).toBe(`${PROSE}\n\n${text}`);
    });
  });

  it("is known by its start under any name", async () => {
    expect(await textOf("index.php", "<!DOCTYPE html><main>Tides")).toBe("Tides");
  });

  it("is decoded as it or its server declares", async () => {
    const latin = (html) => Buffer.from(html, "latin1");
    expect(await textOf("a.html", latin("<meta charset=iso-8859-1><p>\x93café\x94"))).toBe("“café”");
    expect(await textOf("a", latin("<p>café"), "text/html; charset=windows-1252")).toBe("café");
  });

  it.each([
    ["<title>Just a moment...</title><p>Enable JavaScript and cookies to continue", "a bot check"],
    ["<h1>example.org</h1><p>Verifying you are human. This may take a few seconds.", "a bot check"],
    ["<title>404 Not Found</title><center>nginx</center>", "an error page"],
    [`<title>Page not found · Harbour</title><nav>${PROSE}</nav><p>Try the search.`, "an error page"],
    ["<title>Sign in to Harbour</title><form><input type=password></form>", "a login wall"],
    ["<h1>Tides</h1><p>The harbour…<p>Subscribe to continue reading.", "a login wall"],
    ["<h1>Tides</h1><p>You must be logged in to view this page.", "a login wall"],
    ["<title>App</title><div id=root></div><script src=app.js></script>", "a page that needs JavaScript"],
  ])("refuses page %#", async (html, wall) => {
    await expect(read("a.html", html)).rejects.toThrow(`a.html is ${wall}`);
  });

  it.each([
    `<title>404 Not Found</title><p>${PROSE}`,
    "<title>Error handling</title><p>The harbour logs each error.",
    "<title>451</title><p>The harbour was founded in this year.",
    "<p>The harbour staff must sign in to view their payslips.",
    "<p>Sign in to view your payslips. The harbour keeps them.",
    "<title>Sign in help</title><form><input name=q></form><p>The harbour gives you a badge.",
    "<ol><li>Sign in to continue.<li>Complete the captcha.</ol><p>The harbour may ask to verify you are human.",
  ])("takes page %# for the article that it is", async (html) => {
    expect(await textOf("a.html", html)).toContain("The harbour");
  });
});

describe("DOCX", () => {
  const part = (root, xml) =>
    `<w:${root} xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main">${xml}</w:${root}>`;
  const docx = (body, notes = "") =>
    new JSZip()
      .file("word/document.xml", Buffer.from(part("document", `<w:body>${body}</w:body>`)))
      .file("word/footnotes.xml", part("footnotes", notes))
      .generateAsync({ type: "nodebuffer", compression: "DEFLATE", compressionOptions: { level: 1 } });
  const run = (text) => `<w:r><w:t xml:space="preserve">${text}</w:t></w:r>`;
  const row = (...cells) =>
    `<w:tr>${cells.map((cell) => `<w:tc><w:p>${run(cell)}</w:p></w:tc>`).join("")}</w:tr>`;

  it("gives headings, tables and footnotes, with tracked changes accepted", async () => {
    const file = await docx(
      `<w:p><w:pPr><w:pStyle w:val="Heading1"/></w:pPr>${run("Tides")}</w:p>
       <w:p>${run("It is ")}<w:del>${run("4")}</w:del><w:ins>${run("5")}</w:ins><w:r><w:footnoteReference w:id="1"/></w:r>${run(" m deep.")}</w:p>
       <w:tbl>${row("Port", "Depth")}${row("Hull", "5")}</w:tbl>`,
      `<w:footnote w:id="1"><w:p>${run("At noon.")}</w:p></w:footnote>`,
    );
    expect(await read("a.docx", file)).toMatchObject({
      title: "Tides",
      text: "# Tides\n\nIt is 5 m deep.\n\n| Port | Depth |\n| --- | --- |\n| Hull | 5 |\n\n1. At noon.",
    });
  });

  it("refuses a zip bomb, whether or not it declares its size", async () => {
    const bomb = await docx(" ".repeat(31 * 2 ** 20));
    await expect(read("a.docx", bomb)).rejects.toThrow("a.docx unpacks to more than 30 MB");
    bomb.writeUInt32LE(1000, bomb.lastIndexOf("word/document.xml") - 22);
    await expect(read("a.docx", bomb)).rejects.toThrow("a.docx unpacks to more than 30 MB");
  });

  it("refuses absurd nesting", async () => {
    const file = await docx("<w:ins>".repeat(50_000) + "</w:ins>".repeat(50_000));
    await expect(read("a.docx", file)).rejects.toThrow("a.docx has elements nested");
  });
});

it("keeps the text of a page that is inside a form", async () => {
  const form = `<form><input type=hidden><h2>Notice</h2><fieldset><p>The pool closes.</p></fieldset>
    <aside class="warning"><p>Do not dive.</p></aside></form>`;
  for (const before of ["", "<p>Town council.</p>"])
    expect(await textOf("a.html", `<title>Town</title>${before}${form}`)).toContain(
      "The pool closes.\n\nDo not dive.",
    );
});
