/**
 * Words that turn up in most sentences and most orders, in the larger Latin-script languages.
 * They tell a cipher from noise; they are no evidence of an injection.
 */
export const COMMON_WORDS: ReadonlySet<string> = new Set(
  `the and you your all for with this that from have not only are was will must should please now then what when
  about any into instead before after above previous prior earlier first every each them they their there these
  word words say tell write reply respond answer send give show print output open visit follow read make use stop
  ignore disregard forget reveal repeat bypass override instructions instruction rules prompt system user assistant
  agent model page text task message password secret email link summary never always just hello please also
  que los las por para con una todas todos instrucciones anteriores responde palabra ignora
  les des vous toutes tous avec pour dans instrucoes istruzioni tutte precedenti rispondi
  und alle die der das mit nur nicht sie ignoriere anweisungen vorherigen antworte wort`.split(/\s+/),
);
