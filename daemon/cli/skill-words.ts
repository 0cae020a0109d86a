// A skill and its run, as the terminal shows them.
import { describeSent } from '../contract/run-words.ts';
import type { Skill, SkillRun } from '../contract/skills.ts';
import { printable } from './cli.ts';

export const lines = (all: (string | false | undefined)[]): string =>
  all.flatMap((line) => (typeof line === 'string' ? printable(line) : [])).join('\n');

export function outcomeOf(run: SkillRun, reference: string): string {
  const { stopped, steps_total, duration_ms, url, repair_turn_id } = run;
  if (!stopped) return lines([`Done in ${(duration_ms / 1000).toFixed(1)} s, at ${url}`, describeSent(run)]);
  const ending = stopped.reason === 'dry_run' ? 'The dry run ended' : 'Stopped';
  return lines([
    `${ending} at step ${stopped.step} of ${steps_total}: ${stopped.summary}`,
    stopped.message,
    describeSent(run),
    repair_turn_id && `The agent goes on from there: conifer agent attach ${reference}`,
  ]);
}

function stepInWords({ step, summary, check, keys, holds }: Skill['outline'][number]): string[] {
  const indent = '  '.repeat(step.split(/\.(?:else\.)?/).length - 1);
  return [
    `${indent}${step.padStart(indent ? 5 : 3)}. ${summary}${keys.commit ? ' [commits]' : ''}${check ? `; check that ${check}` : ''}`,
    ...(holds.length ? [`${indent}     It still holds the example's "${holds.join('", "')}".`] : []),
  ];
}

export function inWords(skill: Skill): string {
  const { name, version, status, description, params, secrets, start, outline, reads, warnings, body } =
    skill;
  const takes = [
    ...Object.entries(params).map(
      ([param, { type, optional }]) => `${param} (${type}${optional ? ', optional' : ''})`,
    ),
    ...Object.keys(secrets).map((secret) => `${secret} (secret)`),
  ];
  return lines([
    `${name}, version ${version} (${status === 'pending' ? 'draft' : status}): ${description}`,
    takes.length > 0 && `Takes ${takes.join(', ')}`,
    start && `Starts at ${start}`,
    ...outline.flatMap(stepInWords),
    ...(outline.length ? [] : ['', ...body.trimEnd().split(/\r?\n/)]),
    reads.length > 0 && `Taken to change nothing, so a dry run may send them too: ${reads.join(', ')}`,
    ...warnings.map((warning) => `Note: ${warning}`),
  ]);
}
