import { expect, test } from 'vitest';
import { languageOf } from './language.ts';

test.each([
  ['fix the login bug', 'en'],
  ['修复登录', 'zh'],
  ['把 src/user/profile.ts 里的 getUser 改成 fetchUser', 'zh'],
  ['修复 TypeError: cannot read properties of undefined in the cart', 'zh'],
  ['change the title to "欢迎回到我们的商店首页"', 'en'],
  ['add 张伟 to the list of authors', 'en'],
  ['ログインを修正して', undefined],
  ['12 👍', undefined],
  ['', undefined],
])('%j is in %s', (text, language) => {
  expect(languageOf(text)).toBe(language);
});
