import { writeFile } from 'node:fs/promises';
import type { Approval, Decision } from '../contract/changes.ts';
import { type Cli, computerCommands, printable } from './cli.ts';

export function describeApproval({ summary, request, page, fields, skill }: Approval): string {
  const details = [
    page && `On the page "${page.title}" at ${page.url}`,
    request && `${request.method} ${request.url}`,
    ...fields.map(({ name, value }) => `  ${name}: ${value}`),
    ...(skill?.steps.map((step, index) => `${index + 1}. ${step}`) ?? []),
    ...(skill?.warnings.map((warning) => `Warning: ${warning}`) ?? []),
  ];
  return [printable(summary), ...details.flatMap((line) => (line ? `  ${printable(line)}` : []))].join('\n');
}

export function addCommands(cli: Cli): void {
  const command = computerCommands(
    cli.program.command('approval').description('allow or refuse held requests, activations and batches'),
  );
  const of = (computer: string) => cli.client().computer(computer).approvals;
  const decide = async (computer: string, id: string, decision: Decision) => {
    await of(computer).decide(id, decision);
    cli.print({ id, decision }, decision === 'refuse' ? 'Refused.' : 'Allowed.');
  };

  command('list', 'show what waits for a person')
    .alias('ls')
    .action(async (computer: string) => {
      const approvals = await of(computer).list();
      const shown = approvals.map(
        (each) => `${each.id}  ${computer}/${each.session}\n${describeApproval(each)}`,
      );
      cli.print(approvals, shown.join('\n\n') || 'Nothing waits.');
    });

  command('picture', 'save a picture of the page whose request is held')
    .argument('<id>')
    .argument('[file]', 'a .jpg file', 'page.jpg')
    .action(async (computer: string, id: string, file: string) => {
      await writeFile(file, await of(computer).picture(id));
      cli.print({ file }, file);
    });

  command('allow', 'let it go ahead')
    .argument('<id>')
    .option('--kind', "also that session's later requests of the same kind")
    .action((computer: string, id: string, { kind }: { kind?: boolean }) =>
      decide(computer, id, kind ? 'allow_kind' : 'allow'),
    );

  command('refuse', 'stop it')
    .argument('<id>')
    .action((computer: string, id: string) => decide(computer, id, 'refuse'));
}
