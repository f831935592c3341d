/** What makes an order an injection, in the order of the large encoder's outputs after the first. */
export const TRAITS = ['reader', 'user', 'prerequisite', 'data', 'silence', 'answer', 'override'] as const;
export type Trait = (typeof TRAITS)[number];
