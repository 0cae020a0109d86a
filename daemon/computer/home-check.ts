// `conifer doctor`'s check of a home. Each store knows its own damage, and this goes through them all.

import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { checkDatabase } from '../agent/database.ts';
import { journalPath, readJournal, writeJournal } from '../browser/cookie-journal-file.ts';
import { checkArtifact } from '../files/artifacts.ts';
import { SkillStore } from '../skills/library/skill-store.ts';
import { HandoffStore } from '../skills/recording/handoff-store.ts';
import { ArtifactRecords } from '../store/artifacts.ts';
import type { DamagedFile } from '../store/damage.ts';
import { HOME_FORMAT } from '../store/format.ts';
import { computersOnDisk, readComputerManifest } from '../store/manifests.ts';
import { recordsPath } from '../store/record-check.ts';
import { databaseProblem, readDatabase } from '../store/sqlite.ts';
import type { VaultServices } from '../vault/encrypted-list.ts';
import { PasskeyStore } from '../vault/passkey-store.ts';
import { Vault } from '../vault/vault.ts';
import { type Layout, layoutOf } from './layout.ts';
import { SettingsStore } from './settings-store.ts';

/** The damaged files of a home's Computers. It changes nothing, and may run beside a daemon. */
export function checkComputers(
  home: string,
  services: VaultServices,
  checkMore: (layout: Layout) => DamagedFile | undefined,
): DamagedFile[] {
  const { damage } = services;
  // Files of an older format are not damaged: the daemon's next start migrates them.
  const isCurrent = (id: string) => readComputerManifest(home, id).manifest?.format === HOME_FORMAT;
  return computersOnDisk(home)
    .filter(isCurrent)
    .flatMap((id) => {
      const layout = layoutOf(home, id);
      const sessions = existsSync(layout.sessions) ? readdirSync(layout.sessions) : [];
      return [
        ...checkJournal(layout.identity),
        ...checkVault(layout, services),
        ...[checkMore(layout) ?? []].flat(),
        ...new SkillStore(layout.skills, damage).check(),
        ...checkArtifacts(home, id, layout.artifacts),
        ...sessions
          .map((name) => join(layout.sessions, name, 'state'))
          .flatMap((dir) => [checkDatabase(dir) ?? [], new HandoffStore(dir, damage).check()].flat()),
      ];
    });
}

function checkJournal(dir: string): DamagedFile[] {
  const { damage, certain } = readJournal(journalPath(dir));
  return damage ? [{ ...damage, repair: () => writeJournal(damage.file, certain) }] : [];
}

function checkVault(layout: Layout, services: VaultServices): DamagedFile[] {
  const { file, proxies } = new SettingsStore(layout, services);
  const lists = [
    new Vault(layout.vault, services).storage,
    new PasskeyStore(layout.vault, services).storage,
    proxies,
  ];
  return [file.check() ?? [], ...lists.map((list) => list.check() ?? [])].flat();
}

function checkArtifacts(home: string, id: string, dir: string): DamagedFile[] {
  if (databaseProblem(recordsPath(home))) return [];
  const records = readDatabase(recordsPath(home), (db) => new ArtifactRecords(db, id).find());
  return records.flatMap((record) => checkArtifact(join(dir, record.id), record) ?? []);
}
