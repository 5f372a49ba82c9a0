// These functions build the associated data that binds a ciphertext to its row. Their output is part of the stored
// format.

export const packContext = (id: string): string => `pack ${id}`;

export const draftContext = (id: string): string => `draft ${id}`;
