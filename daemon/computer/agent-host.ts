import { addAbortListener, type EventEmitter, once } from 'node:events';
import type { AgentHost } from '../agent/host.ts';
import type { ToolHost } from '../agent/tools/index.ts';
import { Sites } from '../browser/sites.ts';
import type { ComputerState } from '../contract/computers.ts';
import { ConiferError } from '../contract/errors.ts';
import type { Artifacts } from '../files/artifacts.ts';
import type { Vault } from '../vault/vault.ts';
import type { ComputerEvents } from './events.ts';
import type { Identity } from './identity.ts';
import type { Session } from './session.ts';
import type { SignIns } from './sign-in.ts';
import { addressesOfSkill, batchHost, type SkillComputer, skillHost } from './skill-tools-host.ts';

/** What the agents of a Computer's sessions use of it. */
interface Computer extends EventEmitter<ComputerEvents>, SkillComputer {
  readonly id: string;
  readonly state: ComputerState;
  readonly artifacts: Artifacts;
  readonly signIns: SignIns;
  readonly vault: Vault;
  readonly identity: Identity;
}

/** A session as MCP tools see it. They refuse while a person or a turn has it, and can't type secrets. */
export function toolHost(computer: Computer, session: Session): ToolHost {
  const { secrets, skills } = session;
  const allowedSites = session.describe('').allowed_sites ?? undefined;
  const sites = new Sites(allowedSites);
  return {
    hasWindow: session.kind === 'browser',
    passwords: () =>
      computer.vault
        .listIfUnlocked()
        .filter(({ type, origins }) => type === 'password' && origins.some((url) => sites.allows(url))),
    signIn: (name, signal) => computer.identity.signIn(name, signal, allowedSites),
    secrets,
    // With `redact`, each screenshot first searches the whole page.
    pageOptions: () => (secrets.any ? { redact: secrets.redact } : {}),
    files: session.workdir,
    skills: skillHost(computer, session),
    batches: batchHost(computer, session),
    changes: session.changes,
    page() {
      session.assertDrivable();
      return session.page;
    },
    exec(command, timeoutMs, signal) {
      skills.noteUnrecorded(
        'Shell commands were run too. A skill replays only what was done on pages, so they are not among the steps.',
      );
      return session.shell.exec({ command, timeoutMs, signal });
    },
    noteUse: (use) => void computer.emit('tool', session, use),
    publish: (artifact) => computer.artifacts.add({ ...artifact, session, createdBy: 'agent' }),
  };
}

/** A session for its own agent. */
export function agentHost(computer: Computer, session: Session): AgentHost {
  const { secrets, skills } = session;
  const tools = toolHost(computer, session);
  const control = session.kind === 'browser' ? session.control : undefined;
  let inShell = '{}';
  return {
    ...tools,
    computerId: computer.id,
    sessionName: session.name,
    stateDir: session.stateDir,
    damage: session.damage,
    allowedSites: session.describe('').allowed_sites ?? undefined,
    pageOptions: () => ({ ...tools.pageOptions(), reveal: secrets.reveal }),
    skills: {
      ...tools.skills,
      beginTurn: (turn) => skills.beginTurn(turn),
      endTurn: (outcome) => skills.endTurn(outcome),
    },
    page: () => session.page,
    approvals: session.approvals,
    addressesOf: (name) => addressesOfSkill(computer.skills, name),
    work: () => session.work(),
    noteTurn: (turn, goal) => void computer.emit('turn', session, turn, goal),
    runningSkill: () => skills.running,
    held: () => control?.held ?? false,
    onControl(listener) {
      control?.on('change', listener);
      return () => control?.off('change', listener);
    },
    paused: () => computer.state === 'paused',
    async resumed(signal) {
      while (computer.state === 'paused') await once(computer, 'state', { signal });
    },
    async beginSignIn(request, signal) {
      if (!session.browser.allows(request.url))
        throw new ConiferError('site-not-allowed', "That site is not among this session's allowed sites.");
      const signIn = await computer.signIns.begin(request);
      const link = addAbortListener(signal, () => void signIn.cancel());
      return { session: signIn.session.name, ended: signIn.ended.finally(() => link[Symbol.dispose]()) };
    },
    async syncShellSecrets() {
      const values = secrets.forShell();
      if (JSON.stringify(values) === inShell) return;
      await session.shell.setSecrets(values);
      inShell = JSON.stringify(values);
    },
  };
}
