import { init, type WrappedPdfiumModule } from '@embedpdf/pdfium';

/** Left, bottom, right and top, in a page's points. */
export type Box = [number, number, number, number];
type Filler<Given extends unknown[]> = (...all: [...Given, buffer: number, length: number]) => number;
type NumberArray = Float32ArrayConstructor | Float64ArrayConstructor | Uint32ArrayConstructor;

/** Room for the largest file that we take and a page of it. A stream that unpacks without end fails here, quickly. */
const MAX_MEMORY_BYTES = 600_000_000;
const WASM_PAGE_BYTES = 65_536;
const SCRATCH_BYTES = 64;

/** One instance of PDFium, with the copying that its C interface needs. Each file gets its own, and so all its memory goes with it. */
export class Pdfium {
  isOutOfMemory = false;
  private readonly scratch: number;

  private constructor(
    readonly api: WrappedPdfiumModule,
    private readonly memory: WebAssembly.Memory,
  ) {
    const grow = memory.grow.bind(memory);
    memory.grow = (pages) => {
      if (memory.buffer.byteLength + pages * WASM_PAGE_BYTES <= MAX_MEMORY_BYTES) return grow(pages);
      this.isOutOfMemory = true;
      throw new RangeError('The limit on memory is reached.');
    };
    api.PDFiumExt_Init();
    this.scratch = this.allocate(SCRATCH_BYTES);
  }

  static async start(code: WebAssembly.Module): Promise<Pdfium> {
    let memory: unknown;
    const api = await init({
      printErr: () => undefined,
      instantiateWasm(imports: WebAssembly.Imports, done: (instance: WebAssembly.Instance) => void) {
        void WebAssembly.instantiate(code, imports).then((instance) => {
          memory = instance.exports.memory;
          done(instance);
        });
        return {};
      },
    });
    return new Pdfium(api, memory as WebAssembly.Memory);
  }

  copyIn(bytes: Uint8Array): number {
    const address = this.allocate(bytes.length);
    this.view(address, bytes.length).set(bytes);
    return address;
  }

  /** Valid only until the next call into PDFium, which may move its memory. */
  view(address: number, length: number): Uint8Array {
    return new Uint8Array(this.memory.buffer, address, length);
  }

  /** For a function that fills a buffer and gives the length that it needs. */
  bytes<Given extends unknown[]>(fill: Filler<Given>, ...given: NoInfer<Given>): Uint8Array {
    const length = fill(...given, 0, 0);
    const address = this.allocate(length + 1);
    fill(...given, address, length);
    const bytes = this.view(address, length).slice();
    this.api.pdfium.wasmExports.free(address);
    return bytes;
  }

  text<Given extends unknown[]>(fill: Filler<Given>, ...given: NoInfer<Given>): string {
    return textOf(this.bytes(fill, ...given), 'utf-16le');
  }

  /** Makes a filler of a function that gives the length through a pointer. */
  sized(fill: (...all: number[]) => unknown): Filler<number[]> {
    return (...given) => this.numbers(Uint32Array, 1, fill, ...given)[0];
  }

  /** For a function whose last arguments are pointers, through which it writes up to four numbers. */
  numbers(kind: NumberArray, pointers: number, fill: (...all: number[]) => unknown, ...given: number[]): Box {
    this.view(this.scratch, SCRATCH_BYTES).fill(0);
    fill(...given, ...upTo(pointers).map((index) => this.scratch + index * kind.BYTES_PER_ELEMENT));
    return [...new kind(this.memory.buffer, this.scratch, 4)] as Box;
  }

  private allocate(length: number): number {
    const address = this.api.pdfium.wasmExports.malloc(length);
    if (address === 0) throw new RangeError('The limit on memory is reached.');
    return address;
  }
}

export function textOf(bytes: Uint8Array, encoding = 'utf-8'): string {
  return new TextDecoder(encoding).decode(bytes).replaceAll('\0', '').trim();
}

/** The handles of a list that is read by its count and by index. */
export function listOf(count: (of: number) => number, get: (of: number, at: number) => number, of: number): number[] {
  return upTo(count(of)).map((at) => get(of, at));
}

export function upTo(count: number): number[] {
  return Array.from({ length: Math.max(0, count) }, (_, index) => index);
}

export function hullOf(a: Box, b: Box): Box {
  return [Math.min(a[0], b[0]), Math.min(a[1], b[1]), Math.max(a[2], b[2]), Math.max(a[3], b[3])];
}

/** How much of the first box lies in the second, from 0 to 1. */
export function shareWithin(box: Box, other: Box): number {
  const along = (axis: 0 | 1): number => {
    const [from, to] = [box[axis], Math.max(box[axis + 2] as number, box[axis] + 0.01)];
    return Math.max(0, Math.min(to, other[axis + 2] as number) - Math.max(from, other[axis])) / (to - from);
  };
  return along(0) * along(1);
}
