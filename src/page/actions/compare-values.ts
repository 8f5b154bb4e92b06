import { withoutSpace } from '../../core/text.ts';

/** How a field's value compares with the value that was entered. */
export type ValueComparison = 'kept' | 'reformatted' | 'rejected';

const SEPARATORS = /[\s\-–−().,'’/_:+%\p{Sc}]/gu;
const MAX_AMOUNT_CHARS = 100;
/** Digits with marks between them, and whatever stands on either side, such as a sign, a currency or a unit. */
const AMOUNT = /^(\D*?)([.,]?\d[\d.,]*)(\D*)$/;
const GROUPED = /^[1-9]\d{0,2}(?:([.,])(?:\d{2,3}\1)*\d{3})$/;
/** A fraction, a time or a range, which is another number once its mark has gone. */
const TWO_SMALL_NUMBERS = /^\d{1,2}[/:-]\d{1,2}$/;

export const withoutSeparators = (text: string) => text.replace(SEPARATORS, '').toLowerCase();

/** Splits digits at their decimal mark. `1,250` and `1.250` could be either, so there the page's own mark decides. */
function wholeAndFractionOf(digits: string, decimalMark: string): [string, string] | undefined {
  const [, whole = digits, mark = '', fraction = ''] = /^(.*)([.,])(\d*)$/.exec(digits) ?? [];
  const hasOneMark = /^\d*$/.test(whole);
  if (GROUPED.test(digits) && !(hasOneMark && mark === decimalMark)) return [digits, ''];
  return hasOneMark || (GROUPED.test(whole) && !whole.includes(mark)) ? [whole, fraction] : undefined;
}

/** The number in one spelling, as text so that no digit is rounded away, and its currency or unit. */
function amountOf(text: string, decimalMark: string): { number: string; unit: string } | undefined {
  const parts = text.length > MAX_AMOUNT_CHARS ? null : AMOUNT.exec(text.replace(/[\s'’]/g, ''));
  const [, prefix = '', digits = '', suffix = ''] = parts ?? [];
  const [whole, fraction = ''] = (parts && wholeAndFractionOf(digits, decimalMark)) ?? [];
  if (whole === undefined) return undefined;
  const isNegative = /[-–−]/.test(prefix + suffix) || (prefix.includes('(') && suffix.includes(')'));
  return {
    number: `${isNegative ? '-' : ''}${whole.replace(/^0+|\D/g, '')}.${fraction.replace(/0+$/, '')}`,
    unit: (prefix + suffix).replace(/[-–−+()]/g, '').toLowerCase(),
  };
}

/** Gives nothing unless both values are amounts. */
function compareAmounts(wanted: string, actual: string, decimalMark: string): ValueComparison | undefined {
  const [from, to] = [amountOf(wanted, decimalMark), amountOf(actual, decimalMark)];
  if (!from || !to) return undefined;
  if (![from, to].every(({ unit }) => /^[%\p{Sc}]?$/u.test(unit))) {
    // After letters, as in AB-1234, a dash is no sign.
    const isCode = [wanted, actual].some((text) => /^\p{L}+-/u.test(text));
    return isCode || from.number === to.number ? undefined : 'rejected';
  }
  const isPhoneNumber = /^\d{7}$/.test(wanted) && /^\d{3}\.\d{4}$/.test(actual);
  const mayHaveDialCode = /^\d+$/.test(wanted) && /^\+\d{7,}$/.test(withoutSpace(actual));
  if (isPhoneNumber || mayHaveDialCode) return undefined;
  const lostZeros = /^0\d/.test(wanted) && withoutSeparators(actual).length < withoutSeparators(wanted).length;
  const changedUnit = from.unit !== '' && to.unit !== '' && from.unit !== to.unit;
  return from.number === to.number && !lostZeros && !changedUnit ? 'reformatted' : 'rejected';
}

/** Tells a value that the field only formatted (`555-1234`, `$1,200.00`) from one that it cut or changed. */
export function compareValues(wanted: string, actual: string, decimalMark = '.'): ValueComparison {
  if (actual === wanted) return 'kept';
  if (withoutSpace(actual).toLowerCase() === withoutSpace(wanted).toLowerCase()) return 'reformatted';
  const asAmounts = compareAmounts(wanted, actual, decimalMark);
  if (asAmounts) return asAmounts;
  const hasSign = (text: string) => /^[-–−]/.test(text.trim());
  if (wanted.startsWith(actual) || hasSign(wanted) !== hasSign(actual)) return 'rejected';

  const gainedDialCode =
    /^\+\d/.test(actual) &&
    /^\d{6,}$/.test(withoutSeparators(wanted)) &&
    withoutSeparators(actual).endsWith(withoutSeparators(wanted));
  if (withoutSeparators(actual) !== withoutSeparators(wanted) && !gainedDialCode) return 'rejected';
  const needsPunctuation = /\p{L}/u.test(wanted) || TWO_SMALL_NUMBERS.test(wanted);
  const lostPunctuation = needsPunctuation && withoutSpace(actual).length < withoutSpace(wanted).length;
  return lostPunctuation ? 'rejected' : 'reformatted';
}

export function compareExactly(wanted: string, actual: string): ValueComparison {
  return wanted === actual ? 'kept' : 'rejected';
}
