// What Chromium would ask a person outside the page: HTTP passwords and passkeys. Each goes to its tab's window.
import type { Extension } from './extension.ts';
import type { StoredCredentials } from './http-auth.ts';
import { listenForPasskeyCalls } from './passkeys/calls.ts';
import type { Window } from './window.ts';

export function routePrompts(
  extension: Extension,
  stored: StoredCredentials,
  windowOf: (targetId: string) => Window | undefined,
): void {
  extension.on('challenged', (challenge) => {
    const window = windowOf(challenge.targetId ?? '');
    const reply = (answer: Parameters<typeof extension.invoke<'answerChallenge'>>[2]) =>
      void extension.invoke('answerChallenge', challenge.id, answer).catch(() => {});
    try {
      reply(
        window?.httpAuth.answer(challenge, { toPerson: window.hasPerson }) ??
          stored.for(challenge) ??
          'cancel',
      );
    } catch {
      // The vault is locked, and a worker's request has no window to say so in.
      reply('cancel');
    }
  });
  listenForPasskeyCalls(extension, (call, targetId) => {
    const window = windowOf(targetId);
    if (window) void window.passkeys.answer(call, window.tab(targetId));
    else call.reply(false);
  });
}
