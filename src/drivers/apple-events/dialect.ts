/** Facts about one family of browsers that share a scripting dictionary. */
export interface Dialect {
  name: 'arc';
}
