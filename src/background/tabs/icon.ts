import type { Verdict } from '../../schema/report';

/** `pending` is a PASS so far, with a check still owed. */
export type Face = Verdict | 'pending' | 'screening' | 'unscreened';

// Badge text holds three capitals, and clips BLOCK to "LOC". So each face is drawn on the icon's own 16 by 16 grid:
// a sign above, and the word in letters made for that grid. '#' is ink.
const SIGNS: Record<Face, string> = {
  PASS: '......## .....##. ##..##.. .####... ..##....',
  FLAG: '#####. ###### #####. ##.... ##....',
  BLOCK: '##..## .####. ..##.. .####. ##..##',
  DEGRADED: '..#####.. .##...##. .##...##. ......##. .....##.. ....##... ....##... ......... ....##... ....##...',
  pending: '.......## ......##. .##..##.. ..####... ...##.... ......... ......... ##.##.##. ##.##.##.',
  screening: '......... ......... ......... ......... ##..##..## ##..##..##',
  unscreened: '......... ......... ......... ......... .########. .########.',
};
const WORDS: Partial<Record<Face, string>> = {
  PASS: '##...#...##..## #.#.#.#.#...#.. #.#.#.#.#...#.. ##..###..#...#. #...#.#...#...# #...#.#...#...# #...#.#.##..##.',
  FLAG: '###.#...#...## #...#..#.#.#.. #...#..#.#.#.. ##..#..###.#.# #...#..#.#.#.# #...#..#.#.#.# #...##.#.#..##',
  BLOCK:
    '##..#..#...#.#.# #.#.#.#.#.#..#.# #.#.#.#.#.#..#.# ##..#.#.#.#..##. #.#.#.#.#.#..#.# #.#.#.#.#.#..#.# ##..##.#...#.#.#',
};
const COLOURS: Record<Face, [ground: string, ink: string]> = {
  PASS: ['#146c36', '#fff'],
  FLAG: ['#ffc933', '#000'],
  BLOCK: ['#c4161c', '#fff'],
  DEGRADED: ['#cfdcec', '#24405f'],
  pending: ['#e3e5e8', '#146c36'],
  screening: ['#e3e5e8', '#4a5058'],
  unscreened: ['#e3e5e8', '#6a7078'],
};
const GRID = 16;
/** One for each common display scale, so that the browser never resamples. */
const SIZES = [16, 20, 24, 28, 32, 40, 48];

const drawn = new Map<Face, Record<number, ImageData>>();

export function iconFor(face: Face): Record<number, ImageData> {
  const images = drawn.get(face) ?? Object.fromEntries(SIZES.map((size) => [size, draw(face, size)]));
  drawn.set(face, images);
  return images;
}

/** The ground fills the size, and the lettering keeps to whole pixels. */
function draw(face: Face, size: number): ImageData {
  const canvas = new OffscreenCanvas(size, size).getContext('2d');
  if (!canvas) throw new Error('The browser gave no canvas to draw the icon on.');
  const [ground, ink] = COLOURS[face];
  const word = WORDS[face];
  const scale = Math.floor(size / GRID);
  const margin = (size - GRID * scale) / 2;
  canvas.fillStyle = ground;
  canvas.roundRect(0, 0, size, size, word ? [size / 5, size / 5, 0, 0] : size / 2);
  canvas.fill();
  canvas.setTransform(scale, 0, 0, scale, margin, margin);
  canvas.fillStyle = ink;
  stamp(canvas, SIGNS[face], word ? 1 : 3);
  if (word) {
    // Letters one pixel wide, which reach the icon's edges, need black on white.
    canvas.fillStyle = '#fff';
    canvas.fillRect(-GRID, 7, GRID * 3, GRID);
    canvas.fillStyle = '#000';
    stamp(canvas, word, 8);
  }
  return canvas.getImageData(0, 0, size, size);
}

function stamp(canvas: OffscreenCanvasRenderingContext2D, picture: string, top: number): void {
  const rows = picture.split(' ');
  const left = Math.floor((GRID - Math.max(...rows.map((row) => row.length))) / 2);
  for (const [y, row] of rows.entries()) {
    for (const [x, cell] of [...row].entries()) if (cell === '#') canvas.fillRect(left + x, top + y, 1, 1);
  }
}
