// The one definition of how an element is named. Page tools and skill steps each take a part of it.
import { z } from 'zod';

type Text = z.ZodType<string>;

/** What the markup said of an element when it was recorded. */
const hintsOf = <Value extends Text>(text: Value) =>
  z.strictObject({
    tag: text.optional(),
    type: text.optional().describe("An input's type."),
    id: text.optional(),
    test_id: text.optional(),
    field: text.optional().describe("A form field's name attribute."),
    class: text.optional(),
    icon: text.optional(),
    href: text.optional(),
    within: text.optional(),
    row_depth: z.int().min(0).optional().describe('How many levels above the element its row is.'),
    whole: z.boolean().optional().describe('It stood for a whole list, which had no further page.'),
    only: z.boolean().optional().describe('It was the only element of its kind.'),
  });

/**
 * Every field of a target. The caller says how one text and several are written, since JSON and YAML differ.
 * A model reads the descriptions of the page tools' fields once for each tool, so they are short.
 */
export const targetOf = <One extends Text, Many extends z.ZodType<string | string[]>>(
  text: One,
  texts: Many,
) =>
  z.strictObject({
    ref: z.string().min(1).max(40).optional().describe('From a snapshot, such as e12. The best way.'),
    role: text.optional().describe('Such as button or link.'),
    name: text.optional().describe('Its whole name or text.'),
    selector: text.optional().describe('CSS.'),
    label: text.optional().describe("A field's label."),
    text: texts.optional().describe('The whole text of some part of it.'),
    row: texts.optional().describe('A whole text in its row.'),
    text_in: texts.optional().describe('Where in the element or its row that text is, as recorded.'),
    rows: text.optional().describe('A selector of the table that it is in, or of the items of its list.'),
    cells: z.record(z.string(), text).optional().describe("With `rows`: its row's texts, by column."),
    column: text.optional().describe("Its column's header or number."),
    near: text.optional().describe('The text just before it.'),
    within: text.optional().describe("Its section's or dialog's title."),
    date: text
      .optional()
      .describe('A day in a calendar, as YYYY-MM-DD. It takes no other signal but `frame`.'),
    css: text.optional().describe("A selector that it matches: a skill file's word for `selector`."),
    frame: texts.optional().describe('The frames round it, outermost first.'),
    shadow: texts.optional().describe('The shadow hosts round it in its frame, outermost first.'),
    position: (text as Text)
      .pipe(
        z.string().regex(/^([1-9]\d*( of [1-9]\d*)?|\{\{.*\}\})$/, 'Write a position like 2 or "2 of 3".'),
      )
      .optional()
      .describe('Which of several look-alikes. "2 of 3" holds only while there are three.'),
    any: z.boolean().optional().describe('Look-alikes all do the same, so the first will do.'),
    hints: hintsOf(text).optional(),
  });

/** What the locator takes. Every field but `hints` must hold; hints choose among the elements that are left. */
export type Target = z.output<ReturnType<typeof targetOf<z.ZodString, z.ZodType<string | string[]>>>>;
export type Hints = NonNullable<Target['hints']>;

/** An element that is read is found without its text, which is what changes. */
export type Purpose = 'act' | 'read';
