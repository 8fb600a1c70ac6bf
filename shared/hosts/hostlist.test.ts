import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { InputError } from '../errors';
import { expandHostList, foldHostList } from './hostlist';

describe('expandHostList', () => {
  it.each([
    ['n[08-10]', 'n08 n09 n10'],
    ['n[9-10],login n3', 'n9 n10 login n3'],
    ['r[1-2]n[1,3]-ib', 'r1n1-ib r1n3-ib r2n1-ib r2n3-ib'],
    ['n[1-7/3]', 'n1 n4 n7'],
    ['n[1-4]!n[2-3],n3', 'n1 n4 n3'],
    ['n[1-4]&n[3-9]', 'n3 n4'],
    ['n[1-3]^n[3-4]', 'n1 n2 n4'],
    ['n[1, 1-2],n2,', 'n1 n2'],
    ['web[01:05:2],db-[a:b]', 'web01 web03 web05 db-a db-b'],
  ])('expands %s', (list, names) => expect(expandHostList(list).join(' ')).toBe(names));

  it.each([
    ['n[3-1]', 'runs backwards'],
    ['n[1-3', 'bracket without its partner'],
    ['n1-3]', 'bracket without its partner'],
    ['n[]', 'not a range'],
    ['n[1-]', 'not a range'],
    ['n[1-9/0]', 'step of 0'],
    ['!n1', 'no hosts before'],
    ['n1!', 'no hosts after'],
    ['n[1-100001]', 'limit of 100,000 hosts'],
    ['a[1-99999999999]b[1-99999999999]', 'limit of 100,000 hosts'],
    ['a[1-60000],b[1-60000]', 'limit of 100,000 hosts'],
    [`${'n'.repeat(251)}[1-99999]`, 'longer than 255'],
  ])('refuses %s', (list, cause) => expect(() => expandHostList(list)).toThrow(cause));

  it('takes exactly the limit, however often it is repeated', () => {
    expect(expandHostList('n[1-100000],n[1-10]')).toHaveLength(100_000);
  });

  it('throws nothing but an InputError', () => {
    const list = fc.string({ unit: fc.constantFrom(...'nn0129[[]]--,,/:!&^ '.split('')) });
    const property = fc.property(list, (text) => {
      try {
        return expandHostList(text).every((name) => !/[[\]\s,]/.test(name));
      } catch (error) {
        return error instanceof InputError;
      }
    });
    fc.assert(property, { seed: 1, numRuns: 2000 });
  });
});

describe('foldHostList', () => {
  it.each([
    ['n03 n05 n04 n12 login1', 'login1,n[03-05,12]'],
    ['n9 n10 n010', 'n[9-10,010]'],
    ['r1n1 r1n2 r2n1 r2n2', 'r[1-2]n[1-2]'],
    ['head', 'head'],
  ])('folds %s', (names, list) => expect(foldHostList(names.split(' '))).toBe(list));

  it('is undone by expandHostList', () => {
    const names = fc.uniqueArray(fc.stringMatching(/^[nr][019]{0,3}(-[ab][01]{0,2})?$/), { maxLength: 40 });
    const property = fc.property(names, (list) => {
      expect(expandHostList(foldHostList(list)).sort()).toEqual(list.toSorted());
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });
});
