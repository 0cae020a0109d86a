import { z } from 'zod';
import type { Form } from './skill-checks.ts';
import type { Step, Target } from './skill-steps.ts';
import type { Pointing } from './teaching.ts';

/** An element as it was when it was used. */
export interface ElementDescriptor {
  /** Finds it again on the same page. */
  target: Target;
  /** The texts in and round it, any of which may turn out to be a parameter's value. */
  around: {
    own: Part[];
    row: Part[];
    row_depth?: number;
    column?: string;
    near: string[];
    within: string[];
    /** The day that it stands for, in a calendar. */
    date?: string;
    /** Its place among the elements that the selector matches, from 1. */
    rank?: { css: string; index: number };
    attributes: { name: string; value: string }[];
  };
  /** It shows another month of a calendar, or the next page of a list. */
  turns?: 'month' | 'page';
  /** It is one of a list of like elements. */
  repeated: boolean;
  /** Its name is its row's data: like elements in other rows have other names. */
  varies: boolean;
  /** How many elements have its role and its words, itself included. */
  alike?: number;
  /** Its look-alikes are all in its own row, or in none, so what tells them apart holds for every record. */
  hasTwins?: boolean;
  /** The lists that it is in, the likeliest first. */
  lists?: InList[];
  /** A selector for its place in its row, if the row has a like element elsewhere. */
  slot?: string;
  /** The suggestion that Enter would take in this field. */
  highlighted?: string;
  /** For one of several boxes with one name: the value that it adds to their list. */
  member?: string;
  /** No control had its name before the last input. */
  isNew?: boolean;
  /** A native list's labels. */
  options?: string[];
  /** It ticks every row of a list: all of them, or those of one page of several. */
  ticksAll?: 'list' | 'page';
  origin: string;
}

/** An element as a part of one row of a list. */
export interface InList {
  /** A selector of the table, or of the items. */
  rows: string;
  /** The columns that tell its rows apart. */
  key: string[];
  cells: Record<string, string>;
  /** The row's place, from 0. */
  index: number;
  /** Finds the element in any row. */
  target: Target;
  /** The words of a lone control below the list. */
  follower?: string;
}

/** What turns a list's pages, or the words of the control below it that the example left alone. */
export interface ListEnd {
  next_page?: Target;
  not_next?: string;
}

/** A list that a person pointed out or copied: to return, or to `work` on in the actions that follow. */
export type Rows = Pick<Pointing, 'name' | 'where' | 'take' | 'by' | 'columns' | 'keep'> &
  Pick<InList, 'rows' | 'key'> & { type: 'rows'; work: boolean } & ListEnd;

/** A text, and where it is in the element or its row. */
export interface Part {
  text: string;
  in: string;
}

/** What was entered. A secret has a number in place of its value; equal numbers are equal values. */
export type Entry = { value: string } | { secret: number };

type Manner = Pick<Extract<Step, { action: 'click' }>, 'button' | 'count' | 'modifiers' | 'sets'>;

export type Action =
  | { type: 'navigate'; url: string; by: 'address' | 'page' | 'back' }
  | ({ type: 'click'; element: ElementDescriptor; changed?: boolean } & Manner)
  | { type: 'hover'; element: ElementDescriptor }
  | ({
      type: 'fill';
      element: ElementDescriptor;
      shown_in?: ElementDescriptor[];
      reformatted?: boolean;
    } & Entry)
  | ({ type: 'type'; element?: ElementDescriptor; shown_in?: ElementDescriptor[] } & Entry)
  | { type: 'select'; element: ElementDescriptor; values: string[] }
  | { type: 'check'; element: ElementDescriptor; checked: boolean }
  | { type: 'press'; element?: ElementDescriptor; key: string }
  | { type: 'drag'; element: ElementDescriptor; to: ElementDescriptor }
  | { type: 'upload'; element: ElementDescriptor; files: string[] }
  | { type: 'read'; element: ElementDescriptor; value: string; name?: string }
  | Rows
  | { type: 'end_rows' }
  | { type: 'dialog'; accept: boolean; entry?: Entry; leaving?: boolean; message?: string }
  | ({ type: 'extract'; element?: ElementDescriptor; pages?: number } & ListEnd)
  | { type: 'wait'; text: string; gone?: boolean };

/** A text that a page has come to show. `alert` and `status` are its markup's roles. */
export interface PageMessage {
  text: string;
  kind: 'alert' | 'status' | 'text';
}

/** A value of the example, and the field that had it. */
export interface Carried {
  field: string;
  /** What was entered, chosen or picked. */
  text: string;
  as?: Form;
  /** With `as: id`, what stood for it. */
  id?: string;
  /** The time of the action that entered it. Absent for a text that only picked something out. */
  of?: string;
}

/** A field with the ids of rows, and the times of the actions that clicked in those or ticked them. */
export interface RowField {
  field: string;
  of: string[];
}

/** A request that may write, or one that carried a value or failed. No body is kept. */
export interface RecordedRequest {
  method: string;
  /** Without its query. */
  url: string;
  operation?: string;
  /** The page made it as it loaded, or it is a GraphQL query or a long poll. */
  isRead?: boolean;
  /** It is a link that is guarded against forgery, or that leads back by a redirect as a form does. */
  isWritingLink?: boolean;
  /** It is another GET that brought the page nothing: a receipt, or the way back. */
  mayBeWork?: boolean;
  /** The keys of such a link's query that the plain page at its path lacks. */
  keys?: string[];
  /** It goes to a site that the page does not work with otherwise. */
  isForeign?: boolean;
  isBeacon?: boolean;
  /** The parts of the page's next address that its answer or its redirect gave, as it gives a new record's id. */
  names?: string[];
  hasFile?: boolean;
  status?: number;
  redirect?: string;
  fields: Carried[];
  rows?: RowField[];
  /** The times of the actions whose values it had, in any field. */
  carries: string[];
  /** The fields that held something from an earlier answer, such as an upload's token. */
  tokens: string[];
  /** The fields with a word that the write before it lacked, as Publish has beside an autosave. A new field's is not kept. */
  marks?: Record<string, string>;
  /** The drafter has found that a form sends its like by itself. */
  hasAutosaves?: boolean;
  /** The keys and flags of its answer, and the keys that echoed a value. */
  answer: { flags: Record<string, string>; echoes: Carried[]; data?: 'list' | 'some'; saysNo: boolean };
  /** What the drafter takes it for. */
  role?: 'commit' | 'read' | 'statistic' | 'extra' | 'refused';
}

/** What followed an action. */
export interface Effects {
  requests?: RecordedRequest[];
  messages: PageMessage[];
  /** The page's texts before it, in their order. Long ones are blank. */
  stood?: string[];
  /** The entered values that the page showed afterwards, outside its fields. */
  shown: string[];
  /** The action's element, and any form with an entered value, was gone afterwards. */
  closed?: boolean;
  /** A field was marked as invalid, or a form came back with its values on a new page. */
  cameBack?: 'invalid' | 'filled';
  /** Where the tab went. */
  landing_url?: string;
  /** That page was the answer to a form, so its address is not one to load. */
  isAnswerPage?: boolean;
  /** A shared worker of the page's site ran, whose requests are not among these. */
  hasSharedWorker?: boolean;
  /** It started a download. */
  downloaded?: boolean;
}

/** Something that a person or a program did, with the tab and the page that it was done in. */
export type RecordedAction = Action & { at: string; tab: string; page_url: string; effects?: Effects };

export const Handoff = z.object({
  handoff_id: z.string(),
  started_at: z.string(),
  ended_at: z.string(),
  controller_at_start: z.string(),
  controller_at_end: z.string(),
  action_count: z.int(),
  partial: z.boolean().describe('Part of it could not be recorded, or it was too long.'),
});
export type Handoff = z.output<typeof Handoff>;

const at = z.string();

export const HandoffDetail = Handoff.extend({
  start_url: z.string(),
  current_url: z.string(),
  nav: z.array(z.object({ at, url: z.string() })),
  form_submit: z.array(
    z.object({
      at,
      url: z.string(),
      method: z.string(),
      fields: z.array(
        z.object({ name: z.string(), value: z.string().optional(), redacted: z.boolean().optional() }),
      ),
    }),
  ),
  xhr_submit: z.array(z.object({ at, url: z.string(), method: z.string() })),
  clicked_action: z.array(
    z.object({ at, url: z.string(), role: z.string().optional(), name: z.string().optional() }),
  ),
  actions: z
    .array(z.looseObject({ type: z.string(), at }))
    .describe('Everything in order, each with what finds its element again.'),
});
export type HandoffDetail = Omit<z.output<typeof HandoffDetail>, 'actions'> & { actions: RecordedAction[] };

export const HandoffQuery = z.object({
  limit: z.coerce.number().int().min(1).max(200).default(50),
  before: z.string().optional().describe("An earlier page's `next_before`."),
});

export const HandoffPage = z.object({
  handoffs: z.array(Handoff).describe('Newest first.'),
  next_before: z.string().describe('Empty on the last page.'),
});
export type HandoffPage = z.output<typeof HandoffPage>;
