/** What WhatsApp writes for media, and for a deleted or edited message. It does so in the phone's language. */

const DELETED = [
  "null|this message was deleted|you deleted this message|waiting for this message",
  "diese nachricht wurde gelöscht|du hast diese nachricht gelöscht",
  "se eliminó este mensaje|eliminaste este mensaje|este mensaje fue eliminado",
  "ce message a été supprimé|vous avez supprimé ce message",
  "(esta )?mensagem (foi )?apagada|você apagou esta mensagem",
  "questo messaggio è stato eliminato|hai eliminato questo messaggio",
  "dit bericht is verwijderd|bu mesaj silindi|bu mesajı sildiniz",
  "(это|данное) сообщение удалено|вы удалили (это|данное) сообщение",
  "تم حذف هذه الرسالة|(لقد )?حذفت هذه الرسالة|此消息已删除",
];
const ATTACHED = "file attached|Datei angehängt|archivo adjunto|fichier joint|arquivo anexado|file allegato";

const STAND_INS = [
  new RegExp(`^(${DELETED.join("|")})[.。]?$`, "i"),
  // Android puts the media on the first line, and its caption below.
  /^<(?:[\p{L}\p{M}]+(?: [\p{L}\p{M}]+)+|\p{Lo}{4,})>(?:\n|$)/u,
  new RegExp(
    String.raw`^\u200e?(?:[A-Z]{3}-\d{8}-WA\d+\.\w+ \([^()]+\)|.+\.\w+ \((?:${ATTACHED})\))(?:\n|$)`,
  ),
  // iOS begins each of its notices with a left-to-right mark.
  /^\u200e[\s\S]*|\u200e<[^<>]+>$/,
  /<[\p{L} ]{3,30}(?:edited|bearbeitet|editó este mensaje|editad[ao]|modifié|modificato|bewerkt|изменено)\.?>$/u,
];
/** On iOS, the stand-in follows the caption. */
const AFTER_CAPTION = /\u200e[^\u200e\n]*$/;

export function withoutStandIns(text: string, hasMedia: boolean): string {
  const patterns = hasMedia ? [...STAND_INS, AFTER_CAPTION] : STAND_INS;
  return patterns.reduce((rest, pattern) => rest.replace(pattern, "").trim(), text);
}
