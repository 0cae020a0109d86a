import type { PageResult } from '../../contract/page.ts';
import type { Outcome } from '../actions/handlers.ts';
import { failedRequests, scriptErrors } from '../actions/page-events.ts';
import type { Operation } from '../operation.ts';
import { clip } from '../text-parts.ts';
import { changesOf, isCovered, wholeOf } from './diff.ts';
import { outlineOf } from './outline.ts';

/** How the page differs from what the caller last saw of it: the changes, or for a new page a snapshot. */
export async function whatChanged(operation: Operation): Promise<Outcome> {
  const { tab } = operation;
  const outline = await outlineOf(operation, { lazy: true });
  // The page behind a modal is no news when that closes.
  const closed = tab.reported && isCovered(tab.reported) && !isCovered(outline);
  const changes = changesOf(closed ? tab.uncovered : tab.reported, outline, operation.style);
  tab.reported = outline;
  if (!isCovered(outline)) tab.uncovered = outline;
  if (changes)
    return { text: closed ? `The dialog has closed. Behind it:\n${changes}` : changes, title: outline.title };
  tab.snapshot = outline;
  return { ...wholeOf(outline, operation.style), title: outline.title };
}

/** `done` acted and `shown` looked afterwards; they differ if the action moved to another tab. */
export function resultOf(done: Operation, shown: Operation, outcome: Outcome, heading = true): PageResult {
  const { tab, redact } = shown;
  const { quiet, events } = done.settings;
  const listed = shown.tabs.browser.listTabs().find(({ target_id }) => target_id === tab.id);
  const url = redact(tab.url || (listed?.url ?? ''));
  const title = clip(redact(outcome.title ?? listed?.title ?? ''), 300);
  const { notes, downloads } =
    quiet && !done.settings.takesDownloads ? { notes: [], downloads: undefined } : events.take(redact);
  const problems = [...scriptErrors(done), ...(quiet ? [] : failedRequests(done))];
  notes.unshift(...done.notes, ...problems);
  if (done.tab.ended && !outcome.tabs) notes.unshift('That tab has closed.');
  if (done.activity.wantsFile) notes.push('The page asked for a file. Use upload on that element.');
  if (done.summary !== undefined && done.activity.requests.length)
    notes.push('The page is still waiting for its server, so more may change.');
  const obstruction = shown.obstruction();
  const navigated = done.tab.documents !== done.documentsBefore;
  const lines = [
    done.summary,
    ...notes,
    heading &&
      (navigated || done.tab !== tab || !done.settings.brief) &&
      `Page ${JSON.stringify(title)} at ${clip(url, 500)}`,
    obstruction?.message ?? outcome.text,
  ];
  const { target } = done;
  return {
    ...outcome,
    text: lines.filter(Boolean).join('\n').toWellFormed(),
    problems: problems.length ? problems : undefined,
    tab_id: tab.id,
    url,
    title,
    downloads: done.saved.length ? [...(downloads ?? []), ...done.saved] : downloads,
    target: target && { ref: target.ref, role: target.role, name: target.name },
    navigated: navigated || undefined,
    dialog: tab.dialog && { type: tab.dialog.type, message: clip(redact(tab.dialog.message), 2000) },
  };
}
