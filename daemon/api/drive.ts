import { toolHost } from '../computer/agent-host.ts';
import {
  ComputerUse,
  ComputerUseResult,
  Observation,
  UploadFile,
  UploadFileResult,
} from '../contract/drive.ts';
import { sessionRoute } from './route.ts';

export const driveRoutes = [
  sessionRoute({
    method: 'POST',
    path: '/v1/sessions/:session/observe',
    needs: 'ps',
    summary: 'Get a screenshot of the current tab, with its URL, size and scroll position',
    returns: Observation,
    handle: ({ computer, session, signal }) =>
      session.page.observe(signal, toolHost(computer, session).pageOptions()),
  }),
  sessionRoute({
    method: 'POST',
    path: '/v1/sessions/:session/computer-use',
    needs: 'ps',
    summary: 'Use the pointer or keyboard by coordinates',
    body: ComputerUse,
    returns: ComputerUseResult,
    handle({ computer, session, body, signal }) {
      session.assertDrivable();
      return session.page.computerUse(body, signal, toolHost(computer, session).pageOptions());
    },
  }),
  sessionRoute({
    method: 'POST',
    path: '/v1/sessions/:session/upload_file',
    needs: 'ps',
    summary: 'Give a file of the working directory to a file input',
    body: UploadFile,
    returns: UploadFileResult,
    async handle({ computer, session, body: { selector, file }, signal }) {
      session.assertDrivable();
      await session.page.run(
        { action: 'upload', selector, paths: [file] },
        signal,
        toolHost(computer, session).pageOptions(),
      );
      return { staged: true };
    },
  }),
];
