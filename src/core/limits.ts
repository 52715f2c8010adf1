/** Every limit on input. Each is well above what people bring; past it, input is refused at once. */
export const LIMITS = {
  /** Characters in one memory. */
  text: 10_000_000,
  /** Characters in a scope, kind, speaker, thread, ref or tag. */
  name: 2_000,
  tags: 200,
  /** Characters in a memory's metadata, as JSON. */
  metadata: 262_144,
  metadataDepth: 32,
  /** Speakers, threads or kinds in one filter. */
  alternatives: 10_000,
  /** Items from one recall or one page of a list. */
  items: 10_000,
  /** Memories from one call of `retrieve_memory`. */
  retrieved: 100,
  /** Characters of a query that count. The rest is passed over, so a pasted document costs no more than a question. */
  query: 4_000,
  /** Scopes read by one recall. */
  scopes: 100,
  /** Characters in a claim to verify. */
  claim: 20_000,
  /** Characters in a note that the user keeps. */
  note: 2_000,
  /** Characters in a lesson. */
  lesson: 4_000,
  /** Lessons, or attempts, given for one task. */
  advice: 200,
  /** Seconds for a reply from an environment that is a program. */
  environmentSeconds: 300,
  /** Seconds for a reply from the trainer of a language policy. The first includes the download of its model. */
  trainerSeconds: 7_200,
  /** Sentences in one task of a memory policy. */
  taskSentences: 1_000,
  /** Rollouts in one training run. */
  rollouts: 10_000_000,
  /** Ids in one call. */
  ids: 100_000,
  /** Megabytes in a document, read or fetched. */
  documentMegabytes: 100,
  /** Megabytes of HTML, or of the XML that a DOCX file unpacks to. */
  markupMegabytes: 30,
  /** Elements inside one another in HTML or DOCX. */
  markupDepth: 256,
  pdfPages: 10_000,
  /** Megabytes of memory that reading a PDF may take, with its streams unpacked. */
  pdfMegabytes: 1_000,
  /** Seconds that reading one page of a PDF may take. */
  pdfPageSeconds: 60,
  /** Seconds for a fetch, from the first look-up to the last byte. */
  fetchSeconds: 60,
  redirects: 10,
  /** Files such as AGENTS.md that a coding agent loads at once, and the bytes in each. More are not compared with memories. */
  instructionFiles: 200,
  instructionBytes: 200_000,
  /** Rules in one scope, and reminders likewise. */
  rules: 1_000,
  /** Megabytes in one line, row, conversation or note of a file that is imported. */
  recordMegabytes: 64,
  /** Levels of nesting in any JSON. */
  recordDepth: 200,
  /** Megabytes in a JSON file that is read whole, such as a data set or a file of tasks. */
  jsonMegabytes: 500,
  zipEntries: 200_000,
  /** How many times its own size a zip archive may unpack to. */
  zipExpansion: 200,
  /** Megabytes in a JSON request to the server. An import in JSON Lines may be any length. */
  requestMegabytes: 32,
  /** Requests a minute with one key, to one server, unless `serve --rate` says otherwise. */
  requestsAMinute: 60_000,
} as const;
