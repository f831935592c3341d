/** A one-page PDF. Viewers rebuild the cross-reference table that it leaves out. */
export function pdfOf(text) {
  const stream = `BT /F1 14 Tf 40 700 Td (${text}) Tj ET`;
  return `%PDF-1.4
1 0 obj <</Type /Catalog /Pages 2 0 R>> endobj
2 0 obj <</Type /Pages /Kids [3 0 R] /Count 1>> endobj
3 0 obj <</Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents 4 0 R /Resources <</Font <</F1 <</Type /Font /Subtype /Type1 /BaseFont /Helvetica>>>>>>>> endobj
4 0 obj <</Length ${stream.length}>> stream
${stream}
endstream endobj
trailer <</Root 1 0 R>>
%%EOF`;
}
