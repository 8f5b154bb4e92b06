import { type Checker, type Type, TypeFlags } from 'typescript/sync';

export interface Key {
  name: string;
  shape: Shape;
  isAlways: boolean;
  /** From the key's doc comment. */
  meaning: string;
}

/** What a type allows once it is JSON. A value may take any one of the forms that are set. */
export interface Shape {
  /** Such as `string`, `"left"` or `any`. */
  scalars: string[];
  /** An array of these. */
  items?: Shape;
  /** An object with these keys. */
  keys?: Key[];
  /** An object whose keys are data, and whose values are these. */
  values?: Shape;
}

const ABSENT = TypeFlags.Undefined | TypeFlags.Void | TypeFlags.Never;

const membersOf = (type: Type) => (type.isUnionType() ? type.getTypes() : [type]);
const isAbsent = (type: Type) => Boolean(type.flags & ABSENT);

function scalarOf(type: Type): string | undefined {
  if (type.isStringLiteralType()) return JSON.stringify(type.value);
  if (type.isBooleanLiteralType()) return String(type.value);
  if (type.flags & TypeFlags.StringLike) return 'string';
  if (type.flags & TypeFlags.NumberLike) return 'number';
  if (type.flags & TypeFlags.Null) return 'null';
  if (type.flags & TypeFlags.NonPrimitive) return 'object';
  return type.flags & (TypeFlags.Any | TypeFlags.Unknown) ? 'any' : undefined;
}

function scalarsOf(types: Type[]): string[] {
  const found = new Set(types.flatMap((type) => scalarOf(type) ?? []));
  if (found.has('true') && found.has('false')) found.add('boolean');
  const isCovered = (scalar: string) =>
    (scalar.startsWith('"') && found.has('string')) || (/^(?:true|false)$/.test(scalar) && found.has('boolean'));
  const sorted = [...found].filter((scalar) => !isCovered(scalar)).sort();
  return [...sorted.filter((scalar) => scalar !== 'null'), ...sorted.filter((scalar) => scalar === 'null')];
}

/** A key is always there if each of the objects has it, and none of them lets it be undefined. */
function keysOf(checker: Checker, objects: Type[], outer: Type[]): Key[] {
  const properties = objects.flatMap((object) => object.getProperties());
  const names = new Set(properties.map(({ name }) => name));
  return [...names].flatMap((name) => {
    const symbols = properties.filter((property) => property.name === name);
    const types = checker.getTypeOfSymbol(symbols).flatMap(membersOf);
    if (types.every(isAbsent)) return [];
    const comment = symbols.map((symbol) => checker.getDocumentationCommentOfSymbol(symbol)).find(Boolean) ?? '';
    const shape = shapeOf(checker, types, [...outer, ...objects]);
    return {
      name,
      shape,
      isAlways: symbols.length === objects.length && !types.some(isAbsent) && !shape.scalars.includes('any'),
      meaning: comment.replace(/\s+/g, ' '),
    };
  });
}

/** The shape of a value that has one of these types. `outer` has the objects around it, so that recursion ends. */
export function shapeOf(checker: Checker, types: readonly Type[], outer: Type[] = []): Shape {
  const members = [...new Set(types.flatMap(membersOf))].filter((type) => !isAbsent(type));
  if (members.some((type) => scalarOf(type) === 'any' || outer.includes(type))) return { scalars: ['any'] };
  const structured = members.filter((type) => !scalarOf(type));
  const arrays = structured.filter((type) => checker.isArrayLikeType(type));
  const objects = structured.filter((type) => !arrays.includes(type));

  const shape: Shape = { scalars: scalarsOf(members) };
  const itemTypes = arrays.flatMap((array) => array.getNumberIndexType() ?? []);
  if (arrays.length > 0) shape.items = shapeOf(checker, itemTypes, outer);
  if (objects.length === 0) return shape;
  const keys = keysOf(checker, objects, outer);
  if (keys.length > 0) return { ...shape, keys };
  const valueTypes = objects.flatMap((object) => object.getStringIndexType() ?? []);
  return { ...shape, values: shapeOf(checker, valueTypes, outer) };
}
