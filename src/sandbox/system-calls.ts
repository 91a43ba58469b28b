// A seccomp filter for what no namespace separates: sockets to a virtual machine's host, io_uring, which can open
// those too, and the user's keys in the kernel.
const AF_VSOCK = 40;
const IO_URING_SETUP = 425;
const OF_X32 = 0x4000_0000;
const MACHINES: Partial<Record<NodeJS.Architecture, { id: number; socket: number; keys: number[] }>> = {
  x64: { id: 0xc000_003e, socket: 41, keys: [248, 249, 250] },
  arm64: { id: 0xc000_00b7, socket: 198, keys: [217, 218, 219] },
};

const [LOAD, IF_EQUAL, IF_AT_LEAST, RETURN] = [0x20, 0x15, 0x35, 0x06];
const AT = { call: 0, machine: 4, firstArgument: 16 };
const ALLOWED = 0x7fff_0000;
/** ENOSYS, so that a program does as on a kernel without the call. */
const MISSING = 0x0005_0000 + 38;

type Instruction = [code: number, value: number, skipIfSo?: number, skipIfNot?: number];

/** The filter as classic BPF. Undefined on another kind of processor. */
export function systemCallFilter(): Buffer | undefined {
  const machine = MACHINES[process.arch];
  if (!machine) return undefined;
  const refuseIf = (test: number, value: number): Instruction[] => [
    [test, value, 0, 1],
    [RETURN, MISSING],
  ];
  const program: Instruction[] = [
    [LOAD, AT.machine],
    [IF_EQUAL, machine.id, 1, 0],
    [RETURN, MISSING],
    [LOAD, AT.call],
    ...refuseIf(IF_AT_LEAST, OF_X32),
    ...[IO_URING_SETUP, ...machine.keys].flatMap((call) => refuseIf(IF_EQUAL, call)),
    [IF_EQUAL, machine.socket, 0, 3],
    [LOAD, AT.firstArgument],
    ...refuseIf(IF_EQUAL, AF_VSOCK),
    [RETURN, ALLOWED],
  ];
  const bytes = Buffer.alloc(8 * program.length);
  for (const [index, [code, value, skipIfSo = 0, skipIfNot = 0]] of program.entries()) {
    bytes.writeUInt16LE(code, 8 * index);
    bytes.set([skipIfSo, skipIfNot], 8 * index + 2);
    bytes.writeUInt32LE(value, 8 * index + 4);
  }
  return bytes;
}
