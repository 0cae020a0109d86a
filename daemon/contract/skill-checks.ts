// What a skill keeps of its example's requests, and how it reads a record back.
import { z } from 'zod';
import { targetOf } from './target.ts';

/** YAML reads `2024` as a number and `true` as a boolean; where text is wanted, that is what was meant. */
export const text = z.union([z.string(), z.number().transform(String), z.boolean().transform(String)], {
  error: 'Expected text. Put quotes round a value that begins with {{.',
});
export const texts = z.union([text.transform((one) => [one]), z.array(text)], {
  error: 'Expected text or a list of texts. Put quotes round a value that begins with {{.',
});

/** A skill outlives every ref, and its file says `css` for a selector. */
export const Target = targetOf(text, texts)
  .omit({ ref: true, selector: true })
  .refine(
    (target) =>
      Object.keys(target).some((key) => !['any', 'position', 'frame', 'shadow', 'text_in'].includes(key)),
    'Say which element: give a role, name, label, text, row or css.',
  );
export type Target = z.output<typeof Target>;

export const Form = z.enum(['id', 'flag', 'cents', 'loosely', 'part', 'file', 'filled', 'state']);
export type Form = z.output<typeof Form>;

/** What a field must hold. */
export const Expected = z.union([
  text,
  z.strictObject({
    value: text.optional(),
    as: Form.optional().describe('The form in which the field holds the value.'),
    before: text.optional().describe('What stands before the value; * stands for a number.'),
    after: text.optional(),
  }),
]);
export type Expected = z.output<typeof Expected>;

const fields = z.record(z.string(), Expected);

const RequestKind = z
  .string()
  .regex(
    /^[A-Z]+ \S+( \S+=\S+)?$/,
    'Write a method and a path, like POST /api/issues/*, and then any operation, like op=save.',
  );

const Look = z.strictObject({
  url: text.optional(),
  from: z
    .enum(['form', 'landing'])
    .optional()
    .describe('The page where the step was done, or the one that it led to.'),
  row: text.optional().describe('Follows the link of each row that has this text.'),
  via: z
    .string()
    .regex(/^\w+$/, 'Write one word of an address, like edit.')
    .optional()
    .describe("Then follows the record's link that has this word in its address, such as edit."),
  in: text.describe('`page`, `row`, or the request whose JSON has the record.'),
  at: text.optional().describe('Where in that JSON the records are.'),
  fields: fields.describe('The first tells the record from others.'),
  gone: Target.optional().describe('What the page no longer offers, such as the button that closed it.'),
  unchecked: texts
    .optional()
    .describe("Values that the record doesn't show. With any, a run is not confirmed."),
  adds: z
    .boolean()
    .optional()
    .describe('The step adds a record, so one that was there before is no evidence.'),
});
export type Look = z.output<typeof Look>;

export const Verify = Look.extend({
  else: Look.optional().describe('Where to look if the step led nowhere.'),
  also: z.array(Look).optional().describe("The record's other pages, which show other values."),
});
export type Verify = z.output<typeof Verify>;

const Write = z.strictObject({
  request: RequestKind.optional(),
  fields: fields.optional().describe('What it must carry. It does not leave otherwise.'),
  clicked: text.optional().describe('The field that must have the id of the row that the run clicked in.'),
  ticked: text
    .optional()
    .describe('The field that must have the ids of the rows that the run ticked, and no others.'),
  status: z.enum(['2xx', '3xx']).optional(),
  redirect: text.optional().describe('The path that the answer leads to.'),
  answer: fields.optional().describe("What the answer's JSON holds; * stands for any value."),
});
export type Write = z.output<typeof Write>;

/** What a step that changes the site's data did in the example. A run must see the same. */
export const Commit = Write.extend({
  also: z.array(Write).optional().describe('Further requests of the step that change something.'),
  sends: texts.optional().describe('Values that the request carries, in any field.'),
  message: text.optional().describe('The confirmation that the page then gives; * stands for any text.'),
  shows: texts.optional().describe('Values that the page then shows, outside its fields.'),
  closes: z.boolean().optional().describe("The step's element then goes, as a form or a dialog does."),
  quiet: z.boolean().optional().describe('The page then shows no new text.'),
  ignore: texts.optional().describe('Alerts that came in the example too.'),
  verify: Verify.optional().describe('How the record is loaded anew and compared.'),
});
export type Commit = z.output<typeof Commit>;

export const RequestKinds = z.union([RequestKind.transform((one) => [one]), z.array(RequestKind)]);

/** The example's other requests. A skill that has this list makes no write that it doesn't know. */
export const Requests = z.strictObject({
  reads: RequestKinds.default([]).describe('They change nothing, though their method could.'),
  statistics: RequestKinds.optional().describe(
    'They seem to change nothing, and bring the page no data. A dry run refuses them, and goes on.',
  ),
  extras: RequestKinds.optional().describe(
    'Writes on the way, such as uploads and drafts. A dry run refuses them.',
  ),
  autosaves: RequestKinds.optional().describe(
    'A form sends them by itself, before the commit that holds the same. A run refuses them, and goes on.',
  ),
  fails: RequestKinds.optional().describe('They were answered with an error in the example too.'),
  partial: z
    .boolean()
    .optional()
    .describe('A shared worker may have made others, so an unlisted one stops a run.'),
});
export type Requests = z.output<typeof Requests>;
