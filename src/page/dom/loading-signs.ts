export const BUSY = '[aria-busy=true], [role=progressbar]:not([aria-valuenow]), progress:not([value])';
export const LOADING_WORDS = /^loading(?: more)?$|^loading\b.{0,30}(?:…|\.{3})$/i;
