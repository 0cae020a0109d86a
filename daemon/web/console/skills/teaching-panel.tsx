import { BadgeCheck, CornerLeftUp, ListChecks, ScanSearch, Table, TextCursor, Undo2 } from 'lucide';
import { useEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { Pointed, Pointing } from '../../../contract/teaching.ts';
import type { SessionHandle } from '../../../sdk/browser.ts';
import { inPlainWords } from '../../plain-words.ts';
import { useResource } from '../hooks/resource.ts';
import { Button } from '../ui/button.tsx';
import { mending } from './mending.ts';
import { type Point, PointerLayer } from './pointer-layer.tsx';
import { type Choice, PointingForm } from './pointing-form.tsx';

const REFRESH_MS = 700;

const WAYS = [
  { label: 'Return this value', icon: TextCursor, choice: { as: 'value' }, ask: 'Click the value.' },
  {
    label: 'Return this table',
    icon: Table,
    choice: { as: 'table' },
    ask: 'Click any row of the table or list.',
  },
  {
    label: 'For each of these',
    icon: ListChecks,
    choice: { as: 'rows' },
    ask: 'Click any row, in the column that decides.',
  },
  {
    label: 'Find one row',
    icon: ScanSearch,
    choice: { as: 'rows', take: 'only' },
    ask: 'Click the row, in the column to find it by.',
  },
  {
    label: 'This shows that it worked',
    icon: BadgeCheck,
    choice: { as: 'sign' },
    ask: 'Click the words that say so.',
  },
] as const;

/** Asks about one pointing at a time, and then about the latest. */
function usePointed(session: SessionHandle, pointing: Pointing | undefined) {
  const [answer, setAnswer] = useState<{ to: string; pointed: Pointed }>();
  const [busy, setBusy] = useState(false);
  const asked = JSON.stringify(pointing);
  useEffect(() => {
    if (!pointing) return setAnswer(undefined);
    if (busy || answer?.to === asked) return;
    setBusy(true);
    void session.handoffs
      .point(pointing)
      .catch((error): Pointed => ({ ...answer?.pointed, boxes: [], problem: inPlainWords(error) }))
      .then((pointed) => setAnswer({ to: asked, pointed }))
      .finally(() => setBusy(false));
  }, [asked, busy]);
  return { pointed: pointing && answer?.pointed, isFresh: answer?.to === asked };
}

/** Beside the live view while a person has control: what is being recorded, and ways to say what things are. */
export function TeachingPanel({ session }: { session: SessionHandle }) {
  const { value: teaching } = useResource(() => session.handoffs.teaching(), [session], REFRESH_MS);
  const [way, setWay] = useState<(typeof WAYS)[number]>();
  const [point, setPoint] = useState<Point>();
  /** Set once the person has clicked. */
  const [choice, setChoice] = useState<Choice>();
  const [seeksPager, setSeeksPager] = useState(false);
  const pointing = useMemo(() => {
    const where = choice?.where?.filter(({ value }) => value);
    return way && point && { ...way.choice, ...choice, where, ...point };
  }, [way, point, choice]);
  const { pointed, isFresh } = usePointed(session, pointing);
  const list = useRef<HTMLOListElement>(null);
  useEffect(
    () => list.current?.lastElementChild?.scrollIntoView({ block: 'nearest' }),
    [teaching?.steps.length, way],
  );

  const choose = (next?: typeof way) => {
    setWay(next);
    setPoint(undefined);
    setChoice(undefined);
    setSeeksPager(false);
  };
  useEffect(() => {
    const leave = (event: KeyboardEvent) => event.key === 'Escape' && choose();
    addEventListener('keydown', leave);
    return () => removeEventListener('keydown', leave);
  }, []);
  const pick = async (at: Point) => {
    if (!way) return;
    if (seeksPager) {
      setChoice({ ...choice, next_page: at });
      return setSeeksPager(false);
    }
    setChoice(undefined);
    setPoint(at);
    const found = await session.handoffs.point({ ...way.choice, ...at }).catch(() => undefined);
    if (!found?.boxes.length) return;
    setPoint(at);
    setChoice(firstChoice(way.choice, found));
  };
  const keep = async () => {
    if (pointing) await session.handoffs.point({ ...pointing, record: true });
    choose();
  };
  const isBlank = choice?.where?.some(({ value }) => !value);
  const stopped = mending.get(session.name)?.stopped;

  return (
    <aside class="panel teaching" aria-label="Teaching">
      {way && (
        <PointerLayer boxes={pointed?.boxes ?? []} onHover={(at) => choice || setPoint(at)} onPick={pick} />
      )}
      <h2>{way?.label ?? 'Recording what you do'}</h2>
      {way ? (
        <>
          <div class="fields">
            {(!choice || seeksPager) && (
              <p class="soft">{seeksPager ? 'Click what turns the page.' : way.ask} The page won't notice.</p>
            )}
            {choice && pointed && (
              <PointingForm
                choice={{ ...way.choice, ...choice }}
                pointed={pointed}
                onChange={setChoice}
                onSeekPager={() => setSeeksPager(true)}
              />
            )}
          </div>
          {pointed?.problem && <p class="callout amber">{pointed.problem}</p>}
          {isBlank && <small class="soft">Give the condition a value, or remove it to take every row.</small>}
          <footer class="row">
            <Button label="Cancel" onPress={() => choose()} />
            <Button
              label="Keep"
              tone="primary"
              disabled={!choice || !isFresh || isBlank || Boolean(pointed?.problem)}
              onPress={keep}
            />
          </footer>
        </>
      ) : (
        <>
          {stopped && (
            <p class="callout amber">
              Do this step by hand, release control, and choose Teach a skill: {stopped.summary}
            </p>
          )}
          <ol ref={list} aria-label="Recorded so far">
            {teaching?.steps.map((step, index) => (
              <li key={index}>{step}</li>
            ))}
          </ol>
          {teaching?.in_rows && (
            <p class="callout green">
              Now do the whole job on one of those rows, through to its Save. Each run does it to all of them.
            </p>
          )}
          <div class="ways">
            {teaching?.in_rows && (
              <Button
                label="That is all for each row"
                icon={CornerLeftUp}
                tone="primary"
                onPress={() => session.handoffs.endRows()}
              />
            )}
            {WAYS.filter(({ choice }) => !(teaching?.in_rows && choice.as === 'rows')).map((each) => (
              <Button key={each.label} label={each.label} icon={each.icon} onPress={() => choose(each)} />
            ))}
            {teaching?.can_undo && (
              <Button
                label="Take that back"
                icon={Undo2}
                tone="quiet"
                onPress={() => session.handoffs.undo()}
              />
            )}
          </div>
        </>
      )}
    </aside>
  );
}

function firstChoice({ as, take }: Pick<Pointing, 'as' | 'take'>, { name, text, list }: Pointed): Choice {
  if (!list) return as === 'sign' ? { text: text || undefined } : { name };
  const { columns, column, cell = '' } = list;
  if (as === 'table') {
    // A list has no headings, and its markup's issue-title is a Title.
    const plain = columns.map(({ name }) =>
      name.replace(/^(?:[a-z]+[-_]+)*([a-z])(?=[a-z]*( \d+)?$)/, (_, first) => first.toUpperCase()),
    );
    const names =
      new Set(plain).size === plain.length && !list.has_headings ? plain : columns.map(({ name }) => name);
    const typed = columns.flatMap(({ name, types: [type, other] }) => (type && !other ? [[name, type]] : []));
    return {
      name,
      keep: Object.fromEntries(columns.map(({ name }, at) => [names[at], name])),
      columns: Object.fromEntries(typed),
    };
  }
  const isOrdered = columns.find(({ name }) => name === column)?.types.length;
  const named =
    column
      ?.toLowerCase()
      .match(/[a-z][a-z\d]*/g)
      ?.slice(0, 3)
      .join('_') ?? 'wanted';
  if (take) return { where: [{ column, test: 'is', value: cell, name: named }] };
  return {
    where: [{ column, test: isOrdered ? 'above' : 'has_word', value: '', name: isOrdered ? named : 'word' }],
  };
}
