import { boundary } from '../page/text-parts.ts';
import type { Entry, Observation } from './history.ts';
import { clip } from './tools/clip.ts';

const BYTES_PER_TOKEN = 3;
const IMAGE_TOKENS = 1600;
const MAX_IMAGES = 10;
const KEPT_IMAGES = 3;
const STUB_CHARACTERS = 160;
const REMOVED = '… [The rest was removed to save room. Repeat the call only if it just reads.]';

/** A cautious guess. When it is too low, the provider says so. */
export const tokensIn = (text: string) => Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN);

const observationSize = ({ text, image }: Observation) => tokensIn(text) + (image ? IMAGE_TOKENS : 0);
const sum = (numbers: number[]) => numbers.reduce((total, each) => total + each, 0);
const entrySize = (entry: Entry) =>
  tokensIn(entry.role === 'user' ? entry.text + (entry.summary ?? '') : JSON.stringify(entry.parts)) +
  sum(entry.seen.map(observationSize));

export const sizeOf = (entries: readonly Entry[]) => sum(entries.map(entrySize));

export const imagesIn = (entries: readonly Entry[]) =>
  entries.flatMap(({ seen }) => seen.filter(({ image }) => image));

/**
 * A history that fits in `room` tokens, or undefined if this one does. It is cut to half of the room at
 * once, so that the requests until the next cut begin alike and are served from the provider's cache.
 */
export function fit(entries: readonly Entry[], room: number): Entry[] | undefined {
  if (sizeOf(entries) > room) return shrink(withoutImages(entries, KEPT_IMAGES), room / 2);
  return imagesIn(entries).length > MAX_IMAGES ? withoutImages(entries, KEPT_IMAGES) : undefined;
}

export function withoutImages(entries: readonly Entry[], keep: number): Entry[] {
  const copy = entries.map((entry) => ({ ...entry, seen: entry.seen.map((each) => ({ ...each })) }));
  for (const observation of imagesIn(copy).reverse().slice(keep)) {
    observation.image = undefined;
    observation.text = `[The picture was removed.] ${observation.text}`;
  }
  return copy;
}

/** Gives up the least useful first. The goal, what the user said since, and the latest step always stay. */
function shrink(entries: Entry[], target: number): Entry[] {
  const goalAt = entries.findLastIndex((entry) => entry.role === 'user' && entry.goal);
  const latestAt = entries.findLastIndex(({ role }) => role === 'assistant');
  const unread = entries.slice(Math.max(latestAt, goalAt)).flatMap(({ seen }) => seen);
  for (const observation of unread) cap(observation, (target * 0.8) / unread.length);

  let size = sizeOf(entries);
  for (const observation of entries.flatMap(({ seen }) => seen)) {
    if (size <= target || unread.includes(observation)) break;
    size -= observationSize(observation);
    stub(observation);
    size += observationSize(observation);
  }

  const kept = new Set(entries);
  const drop = (candidates: Entry[], enough = () => size <= target) => {
    for (const entry of candidates) if (!enough() && kept.delete(entry)) size -= entrySize(entry);
  };
  const isWork = (entry: Entry) => entry.role === 'assistant' && entry.seen.length > 0;
  const earlier = entries.slice(0, Math.max(goalAt, 0));
  drop(earlier.filter(isWork));
  // What was asked and answered in earlier turns is worth a third of the room.
  drop(earlier, () => size <= target || sizeOf(earlier.filter((entry) => kept.has(entry))) <= target / 3);
  drop(entries.slice(goalAt, Math.max(latestAt, goalAt)).filter(({ role }) => role === 'assistant'));
  if (size > target * 1.5) drop(earlier);

  const goal = entries[goalAt];
  if (goal?.role === 'user' && kept.size < entries.length) goal.gap = true;
  const left = [...kept];
  return left.slice(left.findIndex(({ role }) => role === 'user'));
}

function stub(observation: Observation): void {
  const { text } = observation;
  observation.image = undefined;
  if (text.length > STUB_CHARACTERS + REMOVED.length)
    observation.text = text.slice(0, boundary(text, STUB_CHARACTERS)) + REMOVED;
}

function cap(observation: Observation, tokens: number): void {
  const { text } = observation;
  const length = Math.max(Math.floor((text.length * tokens) / tokensIn(text)), 2 * STUB_CHARACTERS);
  observation.text = clip(text, 'They did not fit: ask for a smaller piece.', length);
}
