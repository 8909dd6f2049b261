import { chromium } from 'playwright-core';
import { obtainBrowser } from '../../scripts/editors/browser';

/** A spinner would have the page painted in software 60 times a second. */
const NO_ANIMATIONS = `{
  const sheet = new CSSStyleSheet();
  sheet.replaceSync('*, ::before, ::after { animation: none !important; caret-color: transparent !important }');
  document.adoptedStyleSheets.push(sheet);
}`;

/** A headless browser that reaches only loopback, logged in to the code-server. */
export async function openBrowser({ url, password }: { url: string; password: string }) {
  const browser = await chromium.launch({
    executablePath: await obtainBrowser(),
    args: ['--disable-gpu', '--disable-quic', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'],
  });
  const context = await browser.newContext({
    viewport: { width: 1280, height: 800 },
    permissions: ['clipboard-read', 'clipboard-write'],
  });
  await context.addInitScript(NO_ANIMATIONS);
  await context.request.post(`${url}/login`, { form: { password }, maxRedirects: 0 });
  return context;
}
