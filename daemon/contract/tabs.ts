import { z } from 'zod';

const Label = z.string().max(4096).describe('Free text for people');

export const TabInfo = z.object({
  target_id: z.string().describe('Its id here and in CDP'),
  url: z.string(),
  title: z.string(),
  label: Label.optional(),
  active: z.boolean().describe('Whether it is the one in front'),
  primary: z.boolean().describe("Whether it is the session's oldest tab"),
});
export type TabInfo = z.infer<typeof TabInfo>;

export const TabList = z.object({ tabs: z.array(TabInfo) });
export const TabReply = z.object({ tab: TabInfo });

export const OpenTab = z.object({
  url: z.string().describe('An http:, https: or data: address, or about:blank'),
  label: Label.nullish(),
});
export type OpenTab = z.infer<typeof OpenTab>;

export const UpdateTab = z.object({
  active: z.boolean().nullish().describe('`true` brings it to the front'),
  label: Label.nullish(),
});
export type UpdateTab = z.infer<typeof UpdateTab>;

export const Epoch = z.object({
  epoch: z.int().describe('Rises when the session gets a new window, as after a crash of Chromium'),
  primary_tab_id: z.string(),
});
export type Epoch = z.infer<typeof Epoch>;

export const CdpVersion = z.object({
  Browser: z.string(),
  'Protocol-Version': z.string(),
  'User-Agent': z.string(),
  'V8-Version': z.string(),
  webSocketDebuggerUrl: z.string(),
});

export const OrphanTabList = z.object({ orphans: z.array(z.object({ target_id: z.string() })) });

export const OrphanDownload = z.object({ guid: z.string(), filename: z.string(), size: z.int() });
export type OrphanDownload = z.infer<typeof OrphanDownload>;
export const OrphanDownloadList = z.object({ orphans: z.array(OrphanDownload) });

export const ClaimDownload = z.object({
  session_name: z.string(),
  filename: z.string().min(1).nullish().describe('By default the name that the site gave it'),
});
export const ClaimedDownload = z.object({ relative_path: z.string() });
