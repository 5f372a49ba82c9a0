// A ciphertext is bound to its row by one of these contexts. They are part of the stored format.

export const packContext = (id: string): string => `pack ${id}`;

export const draftContext = (id: string): string => `draft ${id}`;
