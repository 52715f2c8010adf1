import { type Command, InvalidArgumentError, Option } from "commander";
import { renderAnswer } from "../../../../features/memories/render.ts";
import { EXIT } from "../../exit.ts";
import { addBatchOption, addModelOptions, type ModelFlags, withRoles } from "../../model-options.ts";
import { itemCount, nonEmpty, wholeNumber } from "../../options.ts";
import { notify } from "../../terminal.ts";
import { textOf } from "../../text-argument.ts";
import { withRun } from "../../with-run.ts";
import { storeFor, wikiOf, withWiki } from "./with-wiki.ts";

export function addReading(wiki: Command): void {
  const withWords = (name: string, description: string): Command =>
    wiki
      .command(name)
      .description(description)
      .argument("<words...>", "a question or a few words, or - to read them from stdin")
      .option("-n, --limit <count>", "at most this many passages", itemCount)
      .addOption(new Option("--effort <level>", "as for recall").choices(["fast", "normal", "deep"]));
  const withPage = (name: string, description: string): Command =>
    wiki.command(name).description(description).argument("<page>", "its path or its name", nonEmpty);

  withWords("search", "find passages of the pages").action(search);
  withPage("get", "print a page")
    .option("--lines <from-to>", "only these lines, such as 10-40 or 10-", lineRange)
    .action((page: string, { lines }, command: Command) =>
      withWiki(
        command,
        (wiki) => wiki.get(page, lines),
        () =>
          ({ text }) =>
            text,
      ),
    );
  const asking = withWords("ask", "answer a question from the pages, with citations");
  addBatchOption(
    addModelOptions(asking.option("--budget <tokens>", "at most this many tokens of pages", wholeNumber(0))),
  ).action(ask);
  withPage("sentences", "a page's sentences, each with the passages that it cites").action(
    (page: string, _, command: Command) =>
      withWiki(
        command,
        (wiki) => wiki.sentences(page),
        (render) => render.renderSentences,
      ),
  );
  wiki
    .command("pages")
    .description("list the pages")
    .action((_, command: Command) =>
      withWiki(
        command,
        (wiki) => wiki.pages(),
        (render) => render.renderPages,
      ),
    );
  wiki
    .command("sources")
    .description("list the sources")
    .action((_, command: Command) =>
      withWiki(
        command,
        (wiki) => wiki.sources(),
        (render) => render.renderSources,
      ),
    );
  wiki
    .command("status")
    .description("what there is, and what waits")
    .action((_, command: Command) =>
      withWiki(
        command,
        (wiki) => wiki.status(),
        (render) => render.renderStatus,
      ),
    );
  wiki.command("lint").description("check the whole vault, with no model").action(lint);
}

async function search(words: string[], flags: object, command: Command): Promise<void> {
  const query = await textOf(words, command);
  await withWiki(
    command,
    async (wiki) => {
      const found = await wiki.search(query, flags);
      notify(...found.notices, ...(found.items.length === 0 ? ["Nothing found."] : []));
      return found;
    },
    (render) => render.renderHits,
  );
}

async function ask(words: string[], flags: ModelFlags, command: Command): Promise<void> {
  const question = await textOf(words, command);
  await withRun(command, storeFor(command), async (session) => {
    const answer = await wikiOf(session, command).ask(question, withRoles(flags), session.watch);
    await session.print(answer, (shown, wrap) => renderAnswer(shown, wrap, shown.citations.at(0)?.scope));
    notify(...answer.notices);
  });
}

function lint(_flags: object, command: Command): Promise<void> {
  return withWiki(
    command,
    async (wiki) => {
      const report = await wiki.lint();
      if (!report.ok) process.exitCode = EXIT.failed;
      return report;
    },
    (render) => render.renderLint,
  );
}

function lineRange(value: string): { from: number; to?: number } {
  const [, from, dash, to] = /^([1-9]\d*)([-:]([1-9]\d*)?)?$/.exec(value) ?? [];
  if (from === undefined) throw new InvalidArgumentError("It must be a line, or lines such as 10-40 or 10-.");
  return {
    from: Number(from),
    to: dash === undefined ? Number(from) : to === undefined ? undefined : Number(to),
  };
}
