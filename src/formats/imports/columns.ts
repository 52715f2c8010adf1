/** Tells from its name which of a message's fields a column holds. */

/** What people call each field, best first, in lower case and without separators. */
const NAMES = {
  text: "text content message body memory note msg utterance",
  speaker: "speaker author sender from username name role user",
  at: "at timestamp createdat datetime sentat created date time ts",
  thread: "thread threadid conversationid conversation chatid sessionid session channel",
  scope: "scope",
  ref: "ref",
  kind: "kind",
  tags: "tags",
  pinned: "pinned",
  expires: "expires",
  sources: "sources",
  metadata: "metadata",
};

export type Field = keyof typeof NAMES;

/**
 * A less usual name, such as "Date Sent" or "message_body", has a word of the first list, and no word that is in
 * neither. So "Due Date" is not the time, and "Message ID" is not the text.
 */
const WORDS: Partial<Record<Field, [string, string]>> = {
  text: [
    "text content contents message body note notes comment transcript parts value " +
      "nachricht inhalt texte contenu mensaje texto mensagem messaggio testo bericht сообщение текст 内容 消息 メッセージ 本文 內容 訊息 내용 메시지",
    "full plain raw chat post tweet email",
  ],
  speaker: [
    "speaker author sender from user username nickname nick who by participant person " +
      "absender autor auteur expéditeur remitente remetente mittente afzender отправитель автор 发送者 送信者 " +
      "nom nombre nome naam имя 名前 氏名 発言者 投稿者 姓名 发送人 用户 作者 이름 작성자 사용자",
    "name display full screen message sent posted created written",
  ],
  at: [
    "date time timestamp datetime ts when day created sent posted published received updated modified " +
      "datum zeit zeitstempel uhrzeit fecha hora heure data дата время 日期 时间 日付 日時 時間 時刻 날짜 시간 일시",
    "at on of and stamp utc gmt local iso unix unixtime epoch s ms us ns sec secs seconds millis milliseconds " +
      "message msg post event entry log start started create creation send last",
  ],
  thread: ["thread conversation chat session channel room", "id name title"],
};

export interface Match {
  field: Field;
  /** Lower is better. */
  rank: number;
  /** False for a less usual name. */
  isUsual: boolean;
}

/** The same few names come with every record of a file. */
const matches = new Map<string, Match | undefined>();

export function matchColumn(name: string): Match | undefined {
  if (matches.size > 10_000) matches.clear();
  if (!matches.has(name)) matches.set(name, name.length > 100 ? undefined : findMatch(name));
  return matches.get(name);
}

/** Spreadsheets write TRUE in the language of their user. */
const TRUE =
  /^(true|t|yes|y|x|-?1|wahr|ja|vrai|oui|verdadero|s[iíì]|verdadeiro|sim|vero|waar|sant|sann|sand|tosi|prawda|tak|pravda|igaz|doğru|истина|да|是|はい)$/i;

export function isTrue(value: unknown): boolean {
  return TRUE.test(String(value));
}

/** The time zone in a name such as "Time (UTC+2)" or "Sent (PST)". */
export function zoneInName(name: string): string | undefined {
  return /[([]((?:UTC|GMT) ?[+-][\d:]+|[A-Z]{2,3}T)[)\]]/.exec(name)?.[1].replace(" ", "");
}

function findMatch(name: string): Match | undefined {
  const fields = Object.keys(NAMES) as Field[];
  for (const field of fields) {
    const rank = NAMES[field].split(" ").indexOf(wordsIn(name).join(""));
    if (rank >= 0) return { field, rank, isUsual: true };
  }
  const words = wordsIn(name.replace(/[([].*[)\]]/, ""));
  for (const field of fields) {
    const [main, others] = (WORDS[field] ?? ["", ""]).map((list) => list.split(" "));
    const rank = main.findIndex((word) => words.includes(word));
    if (rank >= 0 && words.every((word) => main.includes(word) || others.includes(word)))
      return { field, rank: 100 + rank, isUsual: false };
  }
  return undefined;
}

function wordsIn(name: string): string[] {
  return (
    name
      .replace(/(?<=\p{Ll})(?=\p{Lu})/gu, " ")
      .toLowerCase()
      .match(/[\p{L}\p{M}\p{N}]+/gu) ?? []
  );
}
