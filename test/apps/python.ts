import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { TOOLS } from '../support/tools.ts';
import { run } from './unpacked.ts';

/** The environment that scripts/apps made from PyPI. `version` changes when its packages do. */
export function fromPyPi(name) {
  const mark = join(TOOLS, name, 'installed');
  if (!existsSync(mark)) throw new Error(`${name} is missing. Run scripts/apps --install ${name}.`);
  return { bin: (program) => join(TOOLS, name, 'bin', program), version: readFileSync(mark, 'utf8') };
}

const QUERY = `import json, sqlite3, sys
db = sqlite3.connect(sys.argv[1], timeout=20); db.row_factory = sqlite3.Row
print(json.dumps([dict(row) for row in db.execute(sys.argv[2], json.loads(sys.argv[3]))])); db.commit()`;

/** Runs one statement in an SQLite file, and gives its rows. */
export const sqlite =
  (file) =>
  async (statement, ...values) =>
    JSON.parse((await run(['python3', '-c', QUERY, file, statement, JSON.stringify(values)])).stdout);
