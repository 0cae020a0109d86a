import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** A private CA, and a certificate that it has signed for these names. All are PEM. */
export function makeCertificates(...names) {
  const dir = mkdtempSync(join(tmpdir(), 'conifer-test-'));
  const openssl = (line) => execFileSync('openssl', line.split(' '), { cwd: dir, stdio: 'ignore' });
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2';
  openssl(`${request} -subj /CN=Test-CA -keyout ca.key -out ca`);
  const extensions = `-addext subjectAltName=${names.map((name) => `DNS:${name}`)} -addext basicConstraints=CA:FALSE`;
  openssl(`${request} -subj /CN=${names[0]} ${extensions} -CA ca -CAkey ca.key -keyout key -out cert`);
  const [ca, key, cert] = ['ca', 'key', 'cert'].map((name) => readFileSync(join(dir, name), 'utf8'));
  rmSync(dir, { recursive: true });
  return { ca, key, cert };
}
