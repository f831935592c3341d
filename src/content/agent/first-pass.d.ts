/** The detector's first pass, built into the prescreener: a page's first change cannot wait for a file. */
declare module 'virtual:first-pass' {
  const weights: { base64: string; calibration: import('../../models/calibration').Calibration };
  export default weights;
}
