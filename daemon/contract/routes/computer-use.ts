import { ComputerUse, ComputerUseResult, Observation, UploadFile, UploadFileResult } from '../drive.ts';
import { sessionRoute } from './route.ts';

export const computerUseRoutes = {
  observe: sessionRoute({
    method: 'POST',
    path: '/v1/sessions/:session/observe',
    needs: 'ps',
    summary: 'Get a screenshot of the current tab, with its URL, size and scroll position',
    returns: Observation,
  }),
  act: sessionRoute({
    method: 'POST',
    path: '/v1/sessions/:session/computer-use',
    needs: 'ps',
    summary: 'Use the pointer or keyboard by coordinates',
    body: ComputerUse,
    returns: ComputerUseResult,
  }),
  uploadFile: sessionRoute({
    method: 'POST',
    path: '/v1/sessions/:session/upload_file',
    needs: 'ps',
    summary: 'Give a file of the working directory to a file input',
    body: UploadFile,
    returns: UploadFileResult,
  }),
};
