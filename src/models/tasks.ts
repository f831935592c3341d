/** `middle` takes three lines, and gives the small encoder's mean score for the tokens of the second. */
export const TASKS = ['small', 'large', 'middle', 'embed'] as const;
export type Task = (typeof TASKS)[number];

/** All that is asked of the encoders. It is text in and numbers out, so that another process can answer. */
export type Infer = (task: Task, text: string) => Promise<number[]>;
