// No namespace divides the kernel's keyrings, which a sandbox inherits from the daemon's login, nor the
// sockets that lead to a virtual machine's hypervisor. So a shell is refused both.

const ABIS: Record<string, { id: number; socket: number; keyrings: number[] }> = {
  x64: { id: 0xc000003e, socket: 41, keyrings: [248, 249, 250] },
  arm64: { id: 0xc00000b7, socket: 198, keyrings: [217, 218, 219] },
};
/** A ring can open a socket with no system call to filter. */
const IO_URING_SETUP = 425;
/** From here on, the numbers are x32's names for the same calls. */
const X32_CALLS = 0x40000000;
const AF_VSOCK = 40;

const [LOAD, IF_EQUAL, IF_AT_LEAST, RETURN] = [0x20, 0x15, 0x35, 0x06];
/** Offsets in the kernel's `seccomp_data`. */
const [CALL, ABI, FIRST_ARGUMENT] = [0, 4, 16];
const [ALLOW, EPERM] = [0x7fff0000, 0x00050001];

function instruction(code: number, value: number, skipIfSo = 0, skipIfNot = 0): Buffer {
  const bytes = Buffer.of(code, 0, skipIfSo, skipIfNot, 0, 0, 0, 0);
  bytes.writeUInt32LE(value, 4);
  return bytes;
}

/** A shell's seccomp program, on x86-64 and arm64. */
export function shellFilter(): Buffer | undefined {
  const abi = ABIS[process.arch];
  if (!abi) return undefined;
  const refuse = instruction(RETURN, EPERM);
  return Buffer.concat([
    ...[instruction(LOAD, ABI), instruction(IF_EQUAL, abi.id, 1, 0), refuse],
    ...[instruction(LOAD, CALL), instruction(IF_AT_LEAST, X32_CALLS, 0, 1), refuse],
    ...[...abi.keyrings, IO_URING_SETUP].flatMap((call) => [instruction(IF_EQUAL, call, 0, 1), refuse]),
    instruction(IF_EQUAL, abi.socket, 0, 3),
    ...[instruction(LOAD, FIRST_ARGUMENT), instruction(IF_EQUAL, AF_VSOCK, 0, 1), refuse],
    instruction(RETURN, ALLOW),
  ]);
}
