import type { ComputerSummary } from '../../../contract/console.ts';
import { conifer } from '../account.ts';
import { PasskeyList } from './passkeys.tsx';
import { SiteList } from './sites.tsx';
import { VaultList } from './vault.tsx';

export function IdentitySection({ computer }: { computer: ComputerSummary }) {
  const props = { computer: conifer.computer(computer.name), running: computer.state === 'running' };
  return (
    <>
      <VaultList {...props} />
      <PasskeyList {...props} />
      <SiteList {...props} />
    </>
  );
}
