import { DomUtils, parseDocument } from "htmlparser2";
import { decode, endsSentence, spaceBetween, tidy } from "./characters.ts";
import { joinMarked, type Origin, type Reading, refusal } from "./document.ts";

const TIME = String.raw`(?:\d+:)?\d\d?:\d\d?(?:[.,]\d+)?`;
/** The line that opens a cue in SRT and WebVTT, with the number above it. */
const TIMING = new RegExp(String.raw`^(?: *\d+ *\n)? *(${TIME}) *--> *(${TIME}).*$`, "m");
const NEW_SPEAKER = /^(?:- ?|>> ?|\p{Lu}[\p{L} .'-]{0,30}: )/u;
const PAUSE_SECONDS = 2;
const PARAGRAPH_CHARACTERS = 600;

/** One line of a cue. Times are in seconds. */
interface Caption {
  start: number;
  end: number;
  voice?: string;
  text: string;
}

export function read(bytes: Uint8Array, from: Origin): Reading {
  const [header, ...cues] = decode(bytes, from).split(TIMING);
  if (cues.length === 0)
    throw refusal(from, "has no subtitles: no line is like 00:00:01,000 --> 00:00:04,000.");
  const captions: Caption[] = [];
  for (let at = 0; at < cues.length; at += 3)
    captions.push(...parseCue(cues[at], cues[at + 1], cues[at + 2]));
  const fresh = captions.filter((caption, index) => !isRolledOver(captions[index - 1], caption));
  return { title: /^WEBVTT[ \t]+(?:- )?(.+)/.exec(header)?.[1], ...joinMarked(paragraphs(fresh)) };
}

function parseCue(start: string, end: string, rest: string): Caption[] {
  // What follows the blank line is a note, a style or the next cue's name.
  const [payload] = rest.split("\n\n", 1);
  let voice: string | undefined;
  return payload.split("\n").flatMap((line) => {
    voice = /<v(?:\.[^\s>]+)? ([^<>]+)>/.exec(line)?.[1] ?? voice;
    const text = stripMarkup(line);
    return text ? [{ start: parseSeconds(start), end: parseSeconds(end), voice, text }] : [];
  });
}

function stripMarkup(line: string): string {
  const untagged = line.replace(/<\/?[a-z][^<>]*>|<[\d:.]+>|\{\\[^{}]*\}/gi, "").replaceAll("<", "&lt;");
  return tidy(DomUtils.textContent(parseDocument(untagged)))
    .replace(/\s+/g, " ")
    .trim();
}

/** Automatic captions scroll: each cue shows the line before it again. */
function isRolledOver(before: Caption | undefined, { text, voice, start }: Caption): boolean {
  return before?.text === text && before.voice === voice && start - before.end < 0.05;
}

function paragraphs(captions: Caption[]): { text: string; label: string }[] {
  let length = 0;
  return captions.map((caption, index) => {
    const before = captions[index - 1];
    const opens = !before || opensParagraph(before, caption, length);
    length = (opens ? 0 : length) + caption.text.length;
    const speaker = caption.voice ? `${caption.voice}: ` : "";
    const lead = opens ? (before ? "\n\n" : "") + speaker : spaceBetween(before.text, caption.text);
    return { text: lead + caption.text.replace(/^(?:-(?!\d)|>>) ?/, ""), label: formatTime(caption.start) };
  });
}

function opensParagraph(before: Caption, caption: Caption, length: number): boolean {
  if (caption.voice !== before.voice || NEW_SPEAKER.test(caption.text)) return true;
  const paused = caption.start - before.end >= PAUSE_SECONDS;
  if (endsSentence(before.text)) return paused || length > PARAGRAPH_CHARACTERS;
  // Speech with no punctuation has to be cut somewhere.
  return length > PARAGRAPH_CHARACTERS * (paused ? 1 : 2);
}

function parseSeconds(time: string): number {
  return time.split(":").reduce((total, part) => total * 60 + Number(part.replace(",", ".")), 0);
}

function formatTime(seconds: number): string {
  const parts = [seconds / 3600, (seconds / 60) % 60, seconds % 60].map(Math.floor);
  const [first, ...rest] = parts[0] > 0 ? parts : parts.slice(1);
  return [first, ...rest.map((part) => String(part).padStart(2, "0"))].join(":");
}
