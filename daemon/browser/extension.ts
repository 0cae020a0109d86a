import { EventEmitter, on, once } from 'node:events';
import type { Protocol } from 'devtools-protocol';
import type { CdpSession } from './cdp/connection.ts';
import { CdpError } from './cdp/errors.ts';
import { SANDBOX_PATHS } from './chromium.ts';
import { type ExtensionEvents, type ExtensionMethods, METHODS, REPORT } from './extension/api.ts';

/**
 * The built-in extension, for what CDP can't do: put a tab in a given window, and tell of changes to
 * cookies. The daemon's session keeps its service worker alive.
 */
export class Extension extends EventEmitter<ExtensionEvents> {
  /** Resolves if the extension's process dies. */
  readonly lost: Promise<unknown>;

  private constructor(private readonly worker: CdpSession) {
    super();
    this.lost = once(worker, 'Inspector.targetCrashed');
    worker.on('Runtime.bindingCalled', ({ payload }) => {
      const [name, value] = JSON.parse(payload);
      this.emit(name, value);
    });
  }

  /** `root` must be discovering service workers. */
  static async load(root: CdpSession, signal: AbortSignal): Promise<Extension> {
    const created = on(root, 'Target.targetCreated', { signal });
    // Google Chrome ignores --load-extension.
    const { id } = await root.send('Extensions.loadUnpacked', { path: SANDBOX_PATHS.extension });
    let targetId = '';
    for await (const [{ targetInfo }] of created as AsyncIterable<[Protocol.Target.TargetCreatedEvent]>) {
      targetId = targetInfo.targetId;
      if (targetInfo.url.startsWith(`chrome-extension://${id}/`)) break;
    }
    const { sessionId } = await root.send('Target.attachToTarget', { targetId, flatten: true });
    const worker = root.child(sessionId);
    const extension = new Extension(worker);
    await Promise.all([once(worker, 'Runtime.consoleAPICalled', { signal }), worker.send('Runtime.enable')]);
    await worker.send('Runtime.addBinding', { name: REPORT });
    return extension;
  }

  /** The extension's own API can't name what an origin has stored as a frame of another site. */
  async clearStorageKey(storageKey: string): Promise<void> {
    const storageTypes = 'cache_storage,file_systems,indexeddb,local_storage,service_workers';
    await this.worker.send('Storage.clearDataForStorageKey', { storageKey, storageTypes });
  }

  async invoke<Name extends keyof ExtensionMethods>(
    name: Name,
    ...values: Parameters<ExtensionMethods[Name]>
  ): Promise<Awaited<ReturnType<ExtensionMethods[Name]>>> {
    const { result, exceptionDetails } = await this.worker.send('Runtime.evaluate', {
      expression: `${METHODS}.${name}(...${JSON.stringify(values)})`,
      awaitPromise: true,
      returnByValue: true,
    });
    if (exceptionDetails)
      throw new CdpError(exceptionDetails.exception?.description?.split('\n')[0] ?? exceptionDetails.text);
    return result.value;
  }
}
