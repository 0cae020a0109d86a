import { z } from 'zod';

const pixel = z.number().min(0).max(100_000);
const coordinate = z.array(pixel).length(2).describe('[x, y] in CSS pixels of the viewport.');
const size = z.object({ width: z.int(), height: z.int() });

export const ComputerUse = z.discriminatedUnion('action', [
  z.object({ action: z.enum(['screenshot', 'left_mouse_up']) }),
  z.object({
    action: z.enum([
      'left_click',
      'right_click',
      'middle_click',
      'double_click',
      'triple_click',
      'mouse_move',
      'left_mouse_down',
    ]),
    coordinate,
  }),
  z.object({ action: z.literal('left_click_drag'), coordinate, end_coordinate: coordinate }),
  z.object({
    action: z.literal('scroll'),
    coordinate,
    scroll_direction: z.enum(['up', 'down', 'left', 'right']),
    scroll_amount: z.int().min(0).max(1000).default(3).describe('Notches of the wheel, 100 pixels each.'),
  }),
  z.object({ action: z.literal('type'), text: z.string().max(10_000) }),
  z.object({
    action: z.literal('key'),
    text: z.string().min(1).max(100).describe('Such as Enter, a or ctrl+a.'),
  }),
  z.object({ action: z.literal('wait'), duration_ms: z.int().min(0).max(60_000) }),
  z.object({ action: z.enum(['hold_key', 'cursor_position', 'zoom']).describe('Answered with 501.') }),
]);
export type ComputerUse = z.output<typeof ComputerUse>;
export type ComputerUseInput = z.input<typeof ComputerUse>;

export const ComputerUseResult = z.object({
  ok: z.literal(true).optional(),
  screenshot: z.string().optional().describe('A PNG in base64, for the screenshot action.'),
});
export type ComputerUseResult = z.output<typeof ComputerUseResult>;

export const Observation = z.object({
  schema_version: z.literal(1),
  observed_at: z.string(),
  seq: z.int().describe("Counts the session's observations."),
  page_epoch: z.int().describe('Rises when another document is showing.'),
  url: z.string(),
  title: z.string(),
  screenshot: z.string().describe('A PNG of the active tab, in base64.'),
  viewport: size,
  screenshot_size: size,
  device_scale_factor: z.number(),
  scroll: z.object({ x: z.int(), y: z.int() }),
  elements: z.array(z.unknown()).describe('Always empty. The snapshot page tool lists elements.'),
});
export type Observation = z.output<typeof Observation>;

export const UploadFile = z.object({
  selector: z.string().min(1).max(2000).describe('A CSS selector that matches one file input.'),
  file: z.string().min(1).max(4096).describe('A path in the working directory.'),
});

export const UploadFileResult = z.object({ staged: z.boolean() });
