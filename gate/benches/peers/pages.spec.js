/** One screenshot test for each static page. */

import { expect, test } from "@playwright/test";

for (let number = 0; number < Number(process.env.BENCH_PAGES); number++) {
  test(`page ${number}`, async ({ page }) => {
    await page.goto(`/${number}.html`);
    await expect(page).toHaveScreenshot(`${number}.png`, {
      fullPage: process.env.BENCH_FULL_PAGE === "true",
      threshold: 0,
      timeout: 60_000,
    });
  });
}
