/** How a field's value compares with the value that was entered. */
export type ValueComparison = 'kept' | 'reformatted' | 'rejected';

const SEPARATORS = /[\s\-–().,/_:+%\p{Sc}]/gu;
const AMOUNT = /^-?(?:\d+\.?\d*|\.\d+)$/;

const withoutSeparators = (text: string) => text.replace(SEPARATORS, '').toLowerCase();
const withoutSpace = (text: string) => text.replace(/\s/g, '');

function amountOf(text: string): number | undefined {
  const digits = text.replace(/[\s%\p{Sc}]|,(?=\d{3})/gu, '');
  return AMOUNT.test(digits) ? Number(digits) : undefined;
}

/** Tells a value that the field only formatted (`555-1234`, `$1,200.00`) from one that it cut or changed. */
export function compareValues(wanted: string, actual: string): ValueComparison {
  if (actual === wanted) return 'kept';
  if (withoutSpace(actual).toLowerCase() === withoutSpace(wanted).toLowerCase()) return 'reformatted';

  const [wantedAmount, actualAmount] = [amountOf(wanted), amountOf(actual)];
  if (wantedAmount !== undefined && actualAmount !== undefined) {
    const lostZeros = /^0\d/.test(wanted) && withoutSeparators(actual).length < withoutSeparators(wanted).length;
    if (wantedAmount === actualAmount) return lostZeros ? 'rejected' : 'reformatted';
    // 555.1234 is a phone number; 12.34 for 1234, or 15 for 1.5, is another amount.
    if (!/\.\d{4}$/.test(actual) || wanted.includes('.')) return 'rejected';
  }
  if (wanted.startsWith(actual)) return 'rejected';

  const gainedDialCode =
    /^\+\d/.test(actual) &&
    /^\d{6,}$/.test(withoutSeparators(wanted)) &&
    withoutSeparators(actual).endsWith(withoutSeparators(wanted));
  if (withoutSeparators(actual) !== withoutSeparators(wanted) && !gainedDialCode) return 'rejected';
  const lostPunctuation = /\p{L}/u.test(wanted) && withoutSpace(actual).length < withoutSpace(wanted).length;
  return lostPunctuation ? 'rejected' : 'reformatted';
}
