import { z } from 'zod';
import { ColumnType, Condition, PickOrder, VariableName } from './skill-steps.ts';

const point = { x: z.number().min(0).max(100_000), y: z.number().min(0).max(100_000) };

export const Pointing = z.strictObject({
  ...point,
  as: z
    .enum(['value', 'table', 'rows', 'sign'])
    .describe('A value or a table to return, rows to work on, or what shows that the work is done.'),
  record: z
    .boolean()
    .optional()
    .describe('Make it a part of the hand-off. Without this, it is only described.'),
  wider: z.int().min(0).max(20).optional().describe('Take another of the elements or lists round the point.'),
  name: VariableName.optional().describe("The output's."),
  text: z
    .string()
    .min(1)
    .max(2000)
    .optional()
    .describe("For a sign: the part of the element's text that stays."),
  where: z
    .array(Condition.extend({ name: VariableName.optional().describe('Makes the value a parameter.') }))
    .max(20)
    .optional(),
  take: PickOrder.optional().describe('One row, and not each.'),
  by: z.string().optional().describe('The column that is highest or lowest.'),
  columns: z.record(z.string(), ColumnType).optional().describe('Types, in place of those that fit.'),
  keep: z
    .record(z.string().min(1), z.string())
    .optional()
    .describe('For a table: each name, and its column.'),
  next_page: z.strictObject(point).optional().describe('What turns the pages, if that is not found.'),
});
export type Pointing = z.output<typeof Pointing>;

const Box = z.object({ x: z.number(), y: z.number(), width: z.number(), height: z.number() });
export type Box = z.output<typeof Box>;

export const Pointed = z.object({
  boxes: z
    .array(Box.extend({ kind: z.enum(['match', 'other', 'next_page']) }))
    .describe("In the window's pixels. `other` is a row that the conditions leave out."),
  text: z.string().optional(),
  name: z.string().optional().describe('A name that would suit it.'),
  list: z
    .object({
      columns: z.array(z.object({ name: z.string(), sample: z.string(), types: z.array(z.string()) })),
      column: z.string().optional().describe('The one at the point.'),
      cell: z.string().optional().describe("That row's text in it."),
      rows: z.int().describe('On this page.'),
      matches: z.int(),
      has_headings: z.boolean(),
      has_next_page: z.boolean(),
    })
    .optional(),
  problem: z.string().optional().describe("Why it can't be recorded as it is."),
});
export type Pointed = z.output<typeof Pointed>;

export const Teaching = z.object({
  steps: z.array(z.string()).describe('What has been recorded so far, in words.'),
  in_rows: z.boolean().describe('What is done now is done to each of some rows.'),
  can_undo: z.boolean().describe('The last of them was pointed out, and can be taken back.'),
});
export type Teaching = z.output<typeof Teaching>;
