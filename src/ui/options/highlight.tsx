import type { VNode } from 'preact';

const TOKEN =
  /(?<comment>(?:\/\/|#).*)|(?<string>"(?:\\.|[^"\\\n])*"|\/(?:\\.|[^/\\\n])+\/\w*)|(?<variable>\$\w*\*?)|(?<keyword>\b(?:rule|meta|keywords|semantics|llm|condition|and|or|not|any|all|of|them)\b)|\w+|\s+|./g;

/** A rule file in colours. It lies under the editor's own text, which is transparent. */
export function Highlighted({ source }: { source: string }): VNode {
  return (
    <>
      {[...`${source}\n`.matchAll(TOKEN)].map(({ 0: text, groups = {}, index }) => {
        const kind = Object.keys(groups).find((name) => groups[name]);
        return kind ? (
          <span key={index} class={kind}>
            {text}
          </span>
        ) : (
          text
        );
      })}
    </>
  );
}
