import { markdownSection } from "../../core/text/markdown.ts";
import type { Lesson } from "./lessons.ts";

export function lessonsAsMarkdown(lessons: Pick<Lesson, "text">[]): string {
  return markdownSection(
    "Lessons",
    lessons.map(({ text }) => text),
  );
}
