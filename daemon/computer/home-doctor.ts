import { existsSync } from 'node:fs';
import { relative } from 'node:path';
import { pino } from 'pino';
import { describeDamage } from '../contract/describe-damage.ts';
import type { Finding } from '../contract/doctor.ts';
import { hasCode, messageOf } from '../contract/errors.ts';
import { type DamagedFile, DamageLog, repairAll } from '../store/damage.ts';
import { openHome } from '../store/open-home.ts';
import { checkRecords } from '../store/record-check.ts';
import { KeyFile } from '../vault/key-file.ts';
import { checkComputers } from './home-check.ts';
import type { Layout } from './layout.ts';

const check = 'home';

export interface HomeJob {
  home: string;
  keyFile?: string;
  repair?: boolean;
  dismiss?: boolean;
  /** For what a higher layer stores with a Computer. */
  checkMore(layout: Layout): DamagedFile | undefined;
}

/** What `conifer doctor` says of a home: the damage that is there now, and what was repaired before. */
export async function examineHome({
  home,
  keyFile,
  repair,
  dismiss,
  checkMore,
}: HomeJob): Promise<Finding[]> {
  if (!existsSync(home)) return [];
  const log = new DamageLog(home, pino({ enabled: false }));
  const inComputers = () =>
    checkComputers(home, { damage: log, vaultKey: new KeyFile(home, keyFile) }, checkMore);
  try {
    if (dismiss) log.dismiss();
    if (repair) await repairHome(home, log, inComputers);
    const found = [...checkRecords(home), ...inComputers()];
    const present = found.map(({ file, problem, outcome, repair, keep }): Finding => {
      const detail = `${relative(home, file)} ${problem}`;
      const canRepair = repair || keep || file.endsWith('conifer.db');
      const remedy = canRepair ? `Stop the daemon and run "conifer doctor --repair". ${outcome}` : outcome;
      return { check, status: 'warn', detail, remedy };
    });
    const past = log
      .list()
      .filter(({ file }) => !found.some((other) => relative(home, other.file) === file))
      .map((damage): Finding => {
        const remedy = '"conifer doctor --dismiss" forgets this notice.';
        return {
          check,
          status: 'warn',
          detail: `On ${damage.found_at.slice(0, 10)}: ${describeDamage(damage)}`,
          remedy,
        };
      });
    const findings = [...present, ...past];
    return findings.length ? findings : [{ check, status: 'ok', detail: `no damage found in ${home}` }];
  } catch (error) {
    const status = hasCode(error, 'EACCES') ? 'warn' : 'fail';
    return [{ check, status, detail: `${home} was not checked: ${messageOf(error)}` }];
  }
}

async function repairHome(home: string, log: DamageLog, find: () => DamagedFile[]): Promise<void> {
  const umask = process.umask(0o077);
  const { store, unlock } = await openHome(home, log);
  try {
    await repairAll(find(), log);
  } finally {
    store.close();
    unlock();
    process.umask(umask);
  }
}
