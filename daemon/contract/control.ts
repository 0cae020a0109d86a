import { z } from 'zod';

export const Controller = z.enum(['agent', 'human']);
export type Controller = z.output<typeof Controller>;

export const HelpRequest = z.object({
  reason: z.string().min(1).max(200).describe('Such as `human_needed`.'),
  detail: z.string().max(4000).optional().describe('What the person is asked to do.'),
});
export type HelpRequest = z.output<typeof HelpRequest>;

export const ControlState = z.object({
  controller: Controller.describe('`agent` stands for any automation.'),
  epoch: z.int().describe('Counts changes of controller across the whole Computer.'),
  session_name: z.string(),
  idle_paused: z.boolean(),
  idle_deadline: z.string().nullable().describe("When control returns. The person's input moves it on."),
  last_transition_at: z.string(),
  help_request: HelpRequest.nullable().describe('The last call for a person, until one takes control.'),
  last_event_id: z.int().describe('As `Last-Event-ID`, it gives every event after this state.'),
});
export type ControlState = z.output<typeof ControlState>;

export const ControlPatch = z.object({
  actor_type: z
    .enum(['user_click', 'admin_override'])
    .nullish()
    .describe('Required. `admin_override` goes with `force=true`.'),
  controller: z.enum([...Controller.options, 'locked']).nullish(),
  idle_paused: z.boolean().nullish().describe('While true, control does not return by itself.'),
  idle_deadline: z
    .union([z.iso.datetime({ offset: true }), z.string().regex(/^\+\d{1,7}[smh]$/)], {
      error: 'expected an RFC 3339 time, or a span such as +900s or +15m',
    })
    .nullish(),
});
export type ControlPatch = z.output<typeof ControlPatch>;

/** What ended or began a person's control. */
export type ControlTrigger = 'user_click' | 'admin_override' | 'idle_timeout' | 'session_ended';

export interface ControlEventData {
  controller_changed: { controller: Controller; epoch: number; trigger: ControlTrigger };
  idle_changed: { epoch: number; idle_paused: boolean; idle_deadline: string | null };
  help_requested: HelpRequest;
  handoff_completed: { handoff_id: string };
  handoff_failed: { handoff_id: string; reason: string; partial: boolean };
}

export type ControlEvent = {
  [Type in keyof ControlEventData]: { id: number; type: Type; session_name: string } & ControlEventData[Type];
}[keyof ControlEventData];
