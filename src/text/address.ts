import { mayHoldProse } from './prose';

/** The decoded values in an address's query and fragment that could say something. */
export function proseInAddress(address: string): string[] {
  const start = address.search(/[?#]/);
  if (start < 0) return [];
  // A text fragment only scrolls to words that are on the page.
  const fields = address
    .slice(start + 1)
    .replace(/:~:text=[^&]*/g, '')
    .replace(/[?#]/g, '&');
  return [...new URLSearchParams(fields)].flat().filter((value) => mayHoldProse(value));
}
