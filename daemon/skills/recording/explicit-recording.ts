import { ConiferError } from '../../contract/errors.ts';
import type { Recording } from '../../contract/skills.ts';
import type { Page } from '../../page/page.ts';
import type { Demonstration } from './demonstration.ts';
import type { ExamplePictures } from './example-pictures.ts';
import { ToolRecorder } from './tool-recorder.ts';

/** The recording of a session's page-tool calls that a caller starts and finishes. */
export class ExplicitRecording {
  constructor(private readonly pictures: ExamplePictures) {}

  recorder?: ToolRecorder;

  describe(): Recording {
    return { recording: this.recorder !== undefined, actions: this.recorder?.length ?? 0 };
  }

  /** One that is under way is dropped. */
  start(page: Page): Recording {
    this.discard();
    this.recorder = new ToolRecorder(this.pictures);
    this.recorder.start(page);
    return this.describe();
  }

  /** The recording goes on if `use` fails, so that the request can be corrected. */
  async finish<Result>(use: (demonstration: Demonstration) => Promise<Result>): Promise<Result> {
    const { recorder } = this;
    if (!recorder)
      throw new ConiferError('no-active-task', 'Nothing is being recorded. Start a recording first.');
    const result = await use(await recorder.read());
    if (this.recorder === recorder) this.discard();
    return result;
  }

  discard(): void {
    this.recorder?.stop({ discarded: true });
    this.recorder = undefined;
  }
}
