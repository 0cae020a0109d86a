import { X509Certificate } from 'node:crypto';
import { join } from 'node:path';
import { z } from 'zod';
import { ConiferError } from '../contract/errors.ts';
import { type ChangeSettings, Settings } from '../contract/settings.ts';
import { HIDDEN_PASSWORD, maskPassword } from '../contract/web-address.ts';
import { MirroredFile } from '../store/mirrored-file.ts';
import { EncryptedList, type VaultServices } from '../vault/encrypted-list.ts';
import type { Layout } from './layout.ts';

const PEM = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;

/** A Computer's settings. A proxy's address with a password in it is kept with the vault, encrypted. */
export class SettingsStore {
  readonly file: MirroredFile<{ settings: Settings }>;
  readonly proxies: EncryptedList<string>;

  constructor(layout: Layout, services: VaultServices) {
    const schema = z.object({ settings: Settings });
    this.file = new MirroredFile({ path: layout.settings, format: 1, schema, damage: services.damage });
    this.proxies = new EncryptedList(join(layout.vault, 'proxy.json'), z.string(), services);
  }

  /** It throws if they can't be read: a Computer must not start without its proxy. */
  read(): Settings {
    return this.file.read()?.settings ?? {};
  }

  /** The proxy's whole address. */
  proxy(): string | undefined {
    const { proxy } = this.read();
    if (!proxy?.includes(HIDDEN_PASSWORD)) return proxy;
    const whole = this.proxies.problem()
      ? undefined
      : this.proxies.read().find((url) => maskPassword(url) === proxy);
    if (whole) return whole;
    const message = `The password of the proxy ${proxy} is locked with the vault. Put the vault's key back, or set the proxy again.`;
    throw new ConiferError('vault-locked', message);
  }

  /** Checks a change, and returns the function that stores it. */
  prepare(changes: ChangeSettings): () => void {
    const { proxy, certificates, permissions } = changes;
    const before = this.file.peek()?.settings ?? {};
    const masked = proxy && maskPassword(proxy);
    if (proxy?.includes(HIDDEN_PASSWORD) && proxy !== before.proxy)
      throw new ConiferError('invalid-field', 'proxy: a changed address needs its password again.');
    const insecure = Object.entries(permissions ?? {}).find(([url, names]) => names.length && !isSecure(url));
    if (insecure) {
      const message = `permissions: browsers grant these only to https sites and to localhost, and ${new URL(insecure[0]).origin} is neither.`;
      throw new ConiferError('invalid-field', message);
    }
    const merged = { ...before, ...changes };
    if (masked) merged.proxy = masked;
    if (certificates) merged.certificates = certificates.flatMap(certificatesIn);
    if (permissions)
      merged.permissions = Object.fromEntries(
        Object.entries(permissions).map(([url, names]) => [new URL(url).origin, names]),
      );
    const settings = Settings.parse(
      Object.fromEntries(Object.entries(merged).filter(([, value]) => value !== null)),
    );
    return () => {
      if (proxy && masked !== proxy) {
        this.proxies.setAsideIfUnreadable();
        // The former one stays until the settings no longer name it.
        this.proxies.write([proxy, ...this.proxies.read().slice(0, 1)]);
      }
      this.file.write({ settings });
      if (proxy !== undefined && !this.proxies.problem() && this.proxies.read().length)
        this.proxies.write(
          this.proxies
            .read()
            .filter((url) => maskPassword(url) === settings.proxy)
            .slice(0, 1),
        );
    };
  }
}

/** A "potentially trustworthy origin", as Secure Contexts has it. */
function isSecure(url: string): boolean {
  const { protocol, hostname } = new URL(url);
  return protocol === 'https:' || /^(127(\.\d+){3}|\[::1\]|(.+\.)?localhost\.?)$/.test(hostname);
}

/** A file may hold several, with any text between them. */
function certificatesIn(text: string): string[] {
  const refuse = (why: string) => new ConiferError('invalid-field', `certificates: ${why}`);
  const blocks = text.match(PEM);
  if (!blocks)
    throw refuse(
      'expected PEM, which begins with -----BEGIN CERTIFICATE-----. Convert DER with: openssl x509 -inform der',
    );
  return blocks.map((block) => {
    try {
      return new X509Certificate(block.replace(/\s*[\r\n]\s*/g, '\n')).toString();
    } catch {
      throw refuse("a certificate can't be read. It may be cut short.");
    }
  });
}
