import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { startRedmine } from '../../test/apps/redmine.ts';
import { startDaemon } from '../../test/support/daemon.ts';

const NIGHTS = 5;
const NIGHTS_OF_EXPIRY = [2, 4];
/** Every tenth row comes with hours that Redmine refuses, and is corrected on the next day. */
const isRefusedAtFirst = (number: number) => number % 10 === 3;

/** A file grows and is corrected over five scheduled runs into Redmine, with a kill in each and two expired sign-ins. */
export async function soakNightly({ rows, sessions }: { rows: number; sessions: number }) {
  const redmine = await startRedmine();
  const inbox = mkdtempSync(join(tmpdir(), 'conifer-inbox-'));
  const config = { log_level: 'info', network: { host_ports: [redmine.port] }, runs: { folders: [inbox] } };
  const daemon = await startDaemon({ config });
  try {
    await redmine.api('POST', '/projects.json', { project: { name: 'Garden', identifier: 'garden' } });
    const computer = await daemon.conifer.computers.create({ name: 'work' });
    const account = {
      username: redmine.user,
      value: redmine.password,
      origins: [redmine.url()],
      url: redmine.url('/login'),
    };
    await computer.vault.set('redmine', { type: 'password', ...account });
    await computer.vault.signIn('redmine');
    const teacher = await computer.sessions.create({ url: redmine.url('/projects/garden/issues/new') });
    const example = { subject: 'Hose leaks', hours: '2', file: 'hose.txt' };
    await teacher.files.write(example.file, 'A hose');
    await teacher.skills.startRecording();
    await teacher.page.fill({ label: '題名' }, example.subject);
    await teacher.page.fill({ label: '予定工数' }, example.hours);
    await teacher.page.run({ action: 'upload', selector: 'input[type=file]', paths: [example.file] });
    await teacher.page.click({ role: 'button', name: '作成' });
    await teacher.skills.finishRecording({ name: 'add-issue', params: example });
    await teacher.destroy();
    await computer.skills.activate('add-issue', 1);

    const [path, files] = [join(inbox, 'rows.csv'), join(inbox, 'files')];
    const subjectOf = (number: number) => `Plant tree number ${number}.`;
    // The last night only adds good rows, since no day follows it.
    const write = (count: number, correctedUpTo: number) => {
      const lines = Array.from({ length: count }, (_, index) => {
        const number = index + 1;
        writeFileSync(join(files, `plan-${number}.txt`), `Plan ${number}`);
        return `${subjectOf(number)},${isRefusedAtFirst(number) && number > correctedUpTo ? -3 : 1},plan-${number}.txt`;
      });
      writeFileSync(path, ['subject,hours,file', ...lines].join('\n'));
    };
    mkdirSync(files);
    write(0, 0);
    const batch = { skill: 'add-issue', source: { path }, files: { path: files }, sessions };
    await computer.schedules.set('nightly', { cron: '0 2 29 2 *', batch });

    const began = Date.now();
    const faults: string[] = [];
    const nights = [];
    const countAt = (night: number) => Math.round((rows * night) / NIGHTS);
    for (let night = 1; night <= NIGHTS; night++) {
      write(countAt(night), night === NIGHTS ? rows : countAt(night - 1));
      if (NIGHTS_OF_EXPIRY.includes(night)) {
        const session = await computer.sessions.create({ url: redmine.url('/') });
        await session.page.click({ selector: 'a.logout' });
        await session.destroy({ clean: true });
      }
      const soon = new Date(Date.now() + 2000);
      const cron = `${soon.getUTCSeconds()} ${soon.getUTCMinutes()} ${soon.getUTCHours()} * * *`;
      const before = (await computer.schedules.edit('nightly', { cron })).last?.batch_id;
      let id = before;
      for (; !id || id === before; await delay(200)) id = (await computer.schedules.list())[0].last?.batch_id;

      // Just as Redmine has saved a row, so that the kill often falls between a request and its answer.
      const total = async () => (await redmine.api('GET', '/issues.json?status_id=*&limit=1')).total_count;
      const killAt = (await total()) + Math.ceil(rows / NIGHTS / 3);
      while ((await total()) < killAt && (await computer.batches.get(id)).state === 'running')
        await delay(30);
      await daemon.stop('SIGKILL');
      await daemon.start();
      await computer.start();
      const { state, counts, reason } = await computer.batches.wait(id);
      nights.push(counts);
      process.stderr.write(`${night}/${NIGHTS} ${JSON.stringify(counts)}\n`);
      if (state !== 'ended')
        return { rows, nights, faults: [...faults, `Night ${night} is ${state}: ${reason}`] };
      for (const run of await computer.runs.list({ batch: id, limit: 1000 }))
        if (
          !/^(completed|skipped)$/.test(run.state) &&
          !(run.state === 'stopped' && run.params?.hours === '-3')
        )
          faults.push(`Night ${night}, line ${run.row} needs a person: ${run.state}. ${run.reason}`);
    }
    const seconds = Math.round((Date.now() - began) / 1000);

    const issues: { subject: string; attachments: { filename: string; filesize: number }[] }[] = [];
    for (let offset = 0; offset <= issues.length; offset += 100)
      issues.push(
        ...(
          await redmine.api('GET', `/issues.json?status_id=*&include=attachments&limit=100&offset=${offset}`)
        ).issues,
      );
    for (let number = 1; number <= rows; number++) {
      const found = issues.filter(({ subject }) => subject === subjectOf(number));
      const attached = found.flatMap(({ attachments }) =>
        attachments.map(({ filename, filesize }) => `${filename} ${filesize}`),
      );
      if (found.length !== 1 || attached.join() !== `plan-${number}.txt ${`Plan ${number}`.length}`)
        faults.push(
          `Redmine has row ${number} ${found.length} times, with the attachments: ${attached.join(', ')}`,
        );
    }
    return { rows, seconds, nights, faults };
  } finally {
    await daemon.close();
    await redmine.close();
    rmSync(inbox, { recursive: true });
  }
}
