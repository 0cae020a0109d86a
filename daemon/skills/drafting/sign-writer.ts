import type { PageMessage, RecordedAction } from '../../contract/handoffs.ts';
import type { Commit } from '../../contract/skill-checks.ts';
import { isEmptyAnswer } from '../outcome/answers.ts';
import { fitsWhole, withoutNumbers } from '../outcome/page-signs.ts';
import type { ExamplePages } from './example-pages.ts';
import { patternOf } from './value-templates.ts';

const FEW_TEXTS = 3;

export async function writeSigns(pages: ExamplePages, commit: Commit, action: RecordedAction): Promise<void> {
  const { example, sources } = pages.drafted;
  const { page_url, effects: { messages = [], landing_url = page_url } = {} } = action;
  const textsOf = async (url: string) => {
    const page = await pages.load(url);
    return page && [...(page.texts ?? []), ...(page.records[0]?.fields ?? []).map(({ value }) => value)];
  };
  /** The example's texts that the page lacks now. Undefined if it can't be loaded. */
  const lackedBy = async (url: string) => {
    const all = (await textsOf(url))?.map(withoutNumbers);
    return all && messages.filter(({ text }) => !all.some((value) => value.includes(withoutNumbers(text))));
  };
  const patternsOf = (texts: PageMessage[] = []) =>
    texts.flatMap(({ text }) => patternOf(text, example, sources) ?? []);
  // A page that got an empty answer has no news of its own to tell.
  const isEmpty = action.effects?.requests?.every(
    ({ role, status, answer }) =>
      role !== 'commit' || status === 204 || isEmptyAnswer({ answer: answer.flags }),
  );
  if (isEmpty) commit.message = undefined;
  // Beside an answer that says yes, a plain text would only be one more thing that may differ by chance.
  const saysYes = Object.entries(commit.answer ?? {}).some(
    ([key, value]) => /^(ok|success)$/.test(key) && value === 'true',
  );
  if (isEmpty || saysYes || commit.message || !messages.length) return;

  // A text that is gone when its page is loaded again was a confirmation, whatever its markup.
  const shown = (await textsOf(landing_url)) ?? [];
  const passing = patternsOf(await lackedBy(landing_url)).filter(
    (pattern) => !shown.some((value) => fitsWhole(value, pattern, () => '')),
  );
  if (passing.length <= FEW_TEXTS) commit.message = passing[0];
  if (commit.message || commit.verify) return;

  // With nothing else to go by, the page must differ from the form's as it did: by a text, or by none.
  const news = await lackedBy(page_url);
  const isAnswerTelling = commit.redirect ?? commit.answer;
  const patterns = patternsOf(news);
  if (patterns.length <= FEW_TEXTS || !(isAnswerTelling ?? commit.shows)) commit.message = patterns[0];
  if (news && !news.length && !isAnswerTelling) commit.quiet = true;
}
