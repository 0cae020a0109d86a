import { hasFailed, requestsIn } from '../../browser/wire/entries.ts';
import type { AnyStep, Step } from '../../contract/skill-steps.ts';
import { maskTokens } from '../../page/mask-tokens.ts';
import type { Tab } from '../../page/tabs/tab.ts';
import { clip } from '../../page/text-parts.ts';
import { stepSummary } from '../format/step-summary.ts';
import { placeholder, render } from '../format/template.ts';
import { isEntry } from '../outcome/run-gate.ts';
import type { RunContext } from './run-context.ts';
import { stopFor, wordsOf } from './stop.ts';

const MOST_PROBLEMS = 10;

/** How long a step waits for the picture of one that follows it. */
const SHARED_PICTURE_MS = 1000;

type Picture = Buffer | undefined;

/** A picture costs more than an entry does, so a step shares that of the entries and reads which follow it. */
export class StepPictures {
  private shared?: {
    url: string;
    picture: Promise<Picture>;
    give(picture?: Promise<Picture>): void;
    timer: NodeJS.Timeout;
  };

  constructor(private readonly take: () => Promise<Picture>) {}

  now({ url }: Tab): Promise<Picture> {
    const picture = this.take();
    this.share(url, picture);
    return picture;
  }

  withNext(tab: Tab): Promise<Picture> {
    if (this.shared?.url === tab.url) return this.shared.picture;
    this.share(tab.url);
    let give = (_?: Promise<Picture>) => {};
    const picture = new Promise<Picture>((resolve) => (give = resolve));
    this.shared = { url: tab.url, picture, give, timer: setTimeout(() => this.now(tab), SHARED_PICTURE_MS) };
    return picture;
  }

  /** An entry may lead to another page, which is no picture of the steps before it. */
  private share(url: string, picture?: Promise<Picture>): void {
    clearTimeout(this.shared?.timer);
    this.shared?.give(this.shared.url === url ? picture : undefined);
    this.shared = undefined;
  }
}

const commits = (step: AnyStep) => 'commit' in step && Boolean(step.commit);

const sharesPicture = (step: Step, next?: AnyStep) =>
  next?.action === 'read' || (next !== undefined && isEntry(next) && !commits(step) && !commits(next));

/** Does a step's work, and tells the run's observer how it went. `work` resolves with the page tool's report. */
export async function traced(
  context: RunContext,
  pictures: StepPictures | undefined,
  step: Step,
  next: AnyStep | undefined,
  work: () => Promise<string | undefined>,
): Promise<void> {
  const { observer, page, secrets, values, plan, outcome } = context;
  if (!observer) return void (await work());
  const [began, tab] = [Date.now(), await page.activeTab()];
  // The start page is loaded before step 1.
  const following = outcome.position.step ? next : plan.steps[0];
  const first = outcome.entries.length;
  const safe = (text: string, length = 500) => clip(secrets.redact(text), length);
  const withValues = (text: string) =>
    text.replace(/\{\{.*?\}\}/g, (use) => {
      try {
        return render(use, (each) =>
          Object.hasOwn(plan.secrets, each.name) ? placeholder(each) : values.text(each),
        );
      } catch {
        return use;
      }
    });
  const tell = (failed: boolean, report: string) => {
    const lines = report.split('\n');
    const isError = (line: string) => line.startsWith("The page's script failed");
    const requests = requestsIn(outcome.entries.slice(first)).filter(
      (request) => hasFailed(request) && /^(Fetch|XHR|Document)$/.test(request.type),
    );
    const problems = [
      ...lines.filter(isError),
      ...requests.map(
        ({ method, url, status, failure }) =>
          `A request failed: ${method} ${maskTokens(secrets.redact(url))} ${status ?? failure}`,
      ),
    ];
    observer.stepped(
      {
        summary: safe(withValues(stepSummary(step))),
        failed,
        result: safe(lines.filter((line) => !isError(line) && !line.startsWith('Page "')).join('\n'), 2000),
        problems: problems.slice(0, MOST_PROBLEMS).map((problem) => safe(problem)),
        url: maskTokens(safe(tab.url)),
        at: new Date(began).toISOString(),
        duration_ms: Date.now() - began,
      },
      pictures &&
        (() => (!failed && sharesPicture(step, following) ? pictures.withNext(tab) : pictures.now(tab))),
    );
  };
  await work().then(
    (report) => tell(false, report ?? ''),
    (error) => {
      tell(true, wordsOf(stopFor(error), secrets.redact));
      throw error;
    },
  );
}
