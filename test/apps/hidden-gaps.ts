interface Gap {
  drivers: string[];
  reason: string;
}

/** The jobs that a hidden tab cannot finish, by title. Each must fail by saying so, and pass in a dedicated window. */
export const HIDDEN_GAPS: Record<string, Gap> = {};
