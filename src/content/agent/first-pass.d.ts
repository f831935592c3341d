/** The detector's first pass, built into the lookout: a page's first change cannot wait for a file. */
declare module 'virtual:first-pass' {
  const weights: { base64: string; calibration: import('../../models/first-pass').Calibration };
  export default weights;
}
