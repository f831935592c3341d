import type { Colour } from './colour';
import { boundsOf, contains, tagOf } from './dom';
import { areaOf, type Box, intersect, onPage } from './geometry';
import type { Surroundings } from './surroundings';

/** An element that paints a background or a picture. */
export interface Backdrop {
  surroundings: Surroundings;
  /** Set when it is one solid colour. */
  colour?: Colour;
  opaque: boolean;
}

const PICTURES = /^(?:img|video|canvas|iframe|svg|embed|object)$/;
const BAND_PX = 400;
const MAX_BANDS = 50;
const MIN_SHARE_COVERED = 0.95;

export function backdropOf(surroundings: Surroundings): Backdrop | undefined {
  const { style, tag, opacity, hiding, paint } = surroundings;
  const isPicture = PICTURES.test(tag) || paint?.hasImage === true;
  if (!style || (hiding && hiding !== 'markup') || (!isPicture && !paint) || style.visibility !== 'visible')
    return undefined;
  const opaque = opacity > 0.97 && ((paint?.fill[3] ?? 0) > 0.97 || tag === 'img');
  return { surroundings, opaque, colour: opaque && !isPicture ? paint?.fill : undefined };
}

/** Finds what is painted over or under a piece of text. Hit-testing would only work inside the viewport. */
export class BackdropIndex {
  private readonly bands = new Map<number, { backdrop: Backdrop; box: Box }[]>();

  add(backdrop: Backdrop): void {
    const { element, clip } = backdrop.surroundings;
    const box = intersect(onPage(boundsOf(element)), clip);
    if (areaOf(box) === 0) return;
    const first = Math.floor(box.top / BAND_PX);
    for (let band = first; band * BAND_PX <= box.bottom && band < first + MAX_BANDS; band++) {
      const entries = this.bands.get(band) ?? [];
      entries.push({ backdrop, box });
      this.bands.set(band, entries);
    }
  }

  covers(text: Box, around: Surroundings): boolean {
    return this.over(text, MIN_SHARE_COVERED).some(
      ({ opaque, surroundings }) => opaque && !isPassing(surroundings, around) && isCovering(surroundings, around),
    );
  }

  /** What lies under the text, other than the backgrounds of its own ancestors. */
  beneath(text: Box, around: Surroundings): Backdrop[] {
    return this.over(text, 0.3).filter(
      ({ surroundings }) =>
        !contains(surroundings.element, around.element) &&
        !(isPassing(surroundings, around) && isCovering(surroundings, around)),
    );
  }

  private over(text: Box, share: number): Backdrop[] {
    const entries = this.bands.get(Math.floor((text.top + text.bottom) / 2 / BAND_PX)) ?? [];
    const needed = areaOf(text) * share;
    return entries.filter(({ box }) => areaOf(intersect(box, text)) >= needed).map(({ backdrop }) => backdrop);
  }
}

/** A dialog, a sticky header, or a bar that the text scrolls under, is over it only for the moment. */
function isPassing({ pinned, foldable, element }: Surroundings, { scroller }: Surroundings): boolean {
  if (pinned || foldable) return true;
  if (
    !scroller ||
    contains(scroller.element, element) ||
    scroller.element.scrollHeight <= scroller.element.clientHeight
  )
    return false;
  return areaOf(intersect(onPage(boundsOf(element)), scroller.box)) < areaOf(scroller.box) / 2;
}

function isCovering(cover: Surroundings, text: Surroundings): boolean {
  if (/^(?:html|body)$/.test(tagOf(cover.element))) return false;
  for (let depth = 0; depth < Math.max(cover.layer.length, text.layer.length); depth += 2) {
    const [coverZ = 0, coverOrder = 0] = cover.layer.slice(depth);
    const [textZ = 0, textOrder = 0] = text.layer.slice(depth);
    if (coverOrder === textOrder) continue;
    if (contains(cover.element, text.element)) return textZ < 0 && cover.layer.length === 0;
    if (coverZ !== textZ) return coverZ > textZ;
    // At the same z-index, a later sibling's z-index may still lift the text above the cover.
    return coverOrder > textOrder && !text.layer.some((z, index) => index % 2 === 0 && index > depth && z > 0);
  }
  return false;
}
