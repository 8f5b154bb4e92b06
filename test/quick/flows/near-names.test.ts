import assert from 'node:assert/strict';
import { it } from 'node:test';
import { areNearNames } from '../../../src/page/selectors/near-names.ts';

const pairsIn = (text: string) => text.split(/\n|;/).map((pair) => pair.split('>').map((name) => name.trim()));

const RENAMED = pairsIn(`Save > Save changes; Save > SAVE!; Sign in > Sign-in; Log in > Login; Email > E-mail address
  Place order > Place your order; Pay now > Pay; Cart (2) > Cart (14); Colour > Color; Setting > Settings
  Name > Name (required); Search > 🔍 Search…; Terms & conditions > Terms and conditions; Delete account > Delete my account`);

const REPLACED =
  pairsIn(`Save > Delete account; Save > Don't save; Save > Save and delete; Save > Save as; Save > Save draft
  Delete > Delete account; Delete > Delete all; Cancel > Cancel order; Subscribe > Unsubscribe; Enable > Disable
  Sign in > Sign up; Sign in > Sign out; Import > Export; Add to cart > Add to wishlist; Pay now > Pay later
  Password > Confirm password; Name > Last name; Edit item 1 > Edit item 2; Page 1 > Page 1 1; Room 1 1 > Room 11
  Archive > Archived; Star > Start; Send > Send 500; + > −; Here > Now; Save >
  Zoom + > Zoom −; +1 > -1; Price ↑ > Price ↓; Give $10 > Give €10; Send > Send test; Accept > Accept necessary
  Reply > Reply privately; Password > Password hint; Export > Export CSV`);

it('takes a harmless rename for the same control, either way round', () => {
  for (const [before, now] of RENAMED)
    assert.ok(areNearNames(before, now) && areNearNames(now, before), `${before}: ${now}`);
});

it('never takes another meaning for it', () => {
  for (const [before, now] of REPLACED)
    assert.ok(!areNearNames(before, now) && !areNearNames(now, before), `${before}: ${now}`);
});

it('takes any word that keeps the meaning, where something else confirms the control', () => {
  assert.equal(areNearNames('Export', 'Export CSV', { isConfirmed: true }), true);
  assert.equal(areNearNames('Export', 'Export all', { isConfirmed: true }), false);
});

it('adds no word in a language whose words it cannot weigh', () => {
  assert.equal(areNearNames('Eliminar', 'Eliminar cuenta', { isEnglish: false }), false);
  assert.equal(areNearNames('Änderungen speichern', 'ÄNDERUNGEN  SPEICHERN …', { isEnglish: false }), true);
});
