import { init, type WrappedPdfiumModule } from '@embedpdf/pdfium';

/** Left, bottom, right and top, in a page's points. */
export type Box = [number, number, number, number];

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
  bytes(fill: (buffer: number, length: number) => number): Uint8Array {
    const length = fill(0, 0);
    const address = this.allocate(length + 1);
    fill(address, length);
    const bytes = this.view(address, length).slice();
    this.api.pdfium.wasmExports.free(address);
    return bytes;
  }

  text(fill: (buffer: number, length: number) => number, encoding = 'utf-16le'): string {
    return new TextDecoder(encoding).decode(this.bytes(fill)).replaceAll('\0', '').trim();
  }

  /** For a function that writes numbers through pointers. It is given the first six, which follow one another. */
  numbers(
    kind: Float32ArrayConstructor | Float64ArrayConstructor | Uint32ArrayConstructor,
    fill: (...pointers: [number, number, number, number, number, number]) => unknown,
  ): Box {
    const at = (index: number): number => this.scratch + index * kind.BYTES_PER_ELEMENT;
    this.view(this.scratch, SCRATCH_BYTES).fill(0);
    fill(at(0), at(1), at(2), at(3), at(4), at(5));
    return [...new kind(this.memory.buffer, this.scratch, 4)] as Box;
  }

  private allocate(length: number): number {
    const address = this.api.pdfium.wasmExports.malloc(length);
    if (address === 0) throw new RangeError('The limit on memory is reached.');
    return address;
  }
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
