import { unwrap, withTarget } from '../locator/locate.ts';
import { mention } from '../snapshot/render.ts';
import type { Handlers } from './handlers.ts';
import { clickOn } from './pointer.ts';

const CHOOSER_WAIT_MS = 3000;

export const uploading: Handlers<'upload'> = {
  upload: (operation, { paths, ...target }) =>
    withTarget(operation, target, async (found, tries) => {
      const { frame } = found;
      const summary = `Gave ${paths.map((path) => JSON.stringify(path)).join(', ')} to ${mention(found)}.`;
      const checkCount = (multiple: boolean) => {
        if (!multiple && paths.length > 1)
          unwrap(operation, found, { obstacle: 'invalid-field', reason: 'takes only one file' });
      };
      if (found.fileInput) {
        checkCount(found.fileInput.multiple);
        await operation.beginInput(summary, found);
        const give = (objectId: string) =>
          frame.session.send('DOM.setFileInputFiles', { objectId, files: paths });
        await frame.inWorld((world) => world.withHandle(found.ref, give));
        return;
      }
      let chooser: { backendNodeId?: number; mode: string } | undefined;
      const stop = frame.session.subscribe('Page.fileChooserOpened', (event) => {
        chooser = event;
        operation.tab.emit('change');
      });
      try {
        await frame.session.send('Page.setInterceptFileChooserDialog', { enabled: true });
        await clickOn(operation, found, `Clicked ${mention(found)}, but gave it no file.`, tries);
        await operation.untilTab(
          () => chooser !== undefined,
          Math.min(operation.remainingMs, CHOOSER_WAIT_MS),
        );
      } finally {
        stop();
        frame.session.post('Page.setInterceptFileChooserDialog', { enabled: false });
      }
      if (!chooser?.backendNodeId)
        return unwrap<void>(operation, found, {
          obstacle: 'invalid-field',
          reason: 'was clicked, but asked for no file. Try the selector input[type=file]',
        });
      operation.activity.gaveFile = true;
      checkCount(chooser.mode === 'selectMultiple');
      operation.summary = summary;
      await frame.session.send('DOM.setFileInputFiles', {
        backendNodeId: chooser.backendNodeId,
        files: paths,
      });
    }),
};
