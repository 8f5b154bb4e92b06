interface Gap {
  drivers: string[];
  reason: string;
}

/** The jobs that a hidden tab cannot finish, by title. Each must fail by saying so, and pass by the advice given. */
export const HIDDEN_GAPS: Record<string, Gap> = {
  'sees an uploaded file appear in the list': {
    drivers: ['arc', 'chrome', 'dia', 'safari'],
    reason: 'JupyterLab does not list a folder again while document.hidden is true.',
  },
};
