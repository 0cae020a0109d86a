import { cleared, withTarget } from '../locate.ts';
import { mention } from '../render.ts';
import type { Handlers } from './outcome.ts';
import { clickOn } from './pointing.ts';

const CHOOSER_WAIT_MS = 3000;

export const uploading: Handlers<'upload'> = {
  upload: (call, { paths, ...target }) =>
    withTarget(call, target, async (found, tries) => {
      const { frame } = found;
      const summary = `Gave ${paths.map((path) => JSON.stringify(path)).join(', ')} to ${mention(found)}.`;
      const checkCount = (multiple: boolean) => {
        if (!multiple && paths.length > 1)
          cleared(call, found, { obstacle: 'invalid-field', reason: 'takes only one file' });
      };
      if (found.fileInput) {
        checkCount(found.fileInput.multiple);
        await call.commit(summary, found);
        const give = (objectId: string) =>
          frame.session.send('DOM.setFileInputFiles', { objectId, files: paths });
        await frame.inWorld((world) => world.withHandle(found.ref, give));
        return;
      }
      let chooser: { backendNodeId?: number; mode: string } | undefined;
      const stop = frame.session.on('Page.fileChooserOpened', (event) => {
        chooser = event;
        call.tab.emit('change');
      });
      try {
        await frame.session.send('Page.setInterceptFileChooserDialog', { enabled: true });
        await clickOn(call, found, summary, tries);
        await call.until(() => chooser !== undefined, Math.min(call.remainingMs, CHOOSER_WAIT_MS));
      } finally {
        stop();
        frame.session.post('Page.setInterceptFileChooserDialog', { enabled: false });
      }
      if (!chooser?.backendNodeId)
        return cleared<void>(call, found, {
          obstacle: 'invalid-field',
          reason: 'was clicked, but asked for no file. Try the selector input[type=file]',
        });
      call.activity.wantsFile = false;
      checkCount(chooser.mode === 'selectMultiple');
      await frame.session.send('DOM.setFileInputFiles', {
        backendNodeId: chooser.backendNodeId,
        files: paths,
      });
    }),
};
