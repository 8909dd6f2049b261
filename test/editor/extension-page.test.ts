import assert from 'node:assert/strict';
import { useSharedEditor } from '../support/shared-editor';
import { eventually, waitFor } from '../support/wait';

describe('what a new user reads in the editor [slow]', () => {
  const stage = useSharedEditor();
  const { window } = stage;

  afterEach(stage.reset);

  function frameWith(selector) {
    return waitFor(`a page with ${selector}`, async () => {
      for (const frame of window.page.frames())
        if (await frame.locator(selector).first().isVisible()) return frame;
    });
  }

  const brokenPictures = (frame, selector) =>
    frame.$$eval(selector, (pictures) =>
      pictures.filter((each) => !each.naturalWidth).map((each) => each.alt),
    );

  it('has no broken picture or link on the extension’s page, where a link leads into the manual', async () => {
    await window.executeCommand('extension.open', 'socratic-shell.socratic-shell');
    const frame = await frameWith('a[href="#agents"]');
    assert.deepEqual(await brokenPictures(frame, 'img'), []);
    const broken = await frame.$$eval('a:not([id])', (links) =>
      links
        .filter((link) => {
          const address = link.getAttribute('href') ?? '';
          return !/^(https:|#$)/.test(address) && !document.getElementById(address.slice(1));
        })
        .map((link) => link.textContent),
    );
    assert.deepEqual(broken, []);

    await frame.locator('a[href="#agents"]').first().click();
    await eventually(async () => {
      const top = await frame.$eval('#agents', (target) => target.getBoundingClientRect().top);
      assert.ok(Math.abs(top) < 50, `The page about agents is ${top} pixels from the top.`);
    });
  });

  it('shows the screenshots in the walkthrough', async () => {
    await window.runFromPalette('Welcome: Open Walkthrough');
    await window.quickInput.pick('Get Started with Socratic Shell');
    const steps = { ask: 'Ask about code', answer: 'Connect an agent', review: 'Review what it changed' };
    for (const [picture, title] of Object.entries(steps)) {
      await window.page.locator('.getting-started-step .step-title', { hasText: title }).click();
      const frame = await frameWith(`img[src$="/${picture}.png"]`);
      await eventually(async () => assert.deepEqual(await brokenPictures(frame, 'img'), []));
    }
  });
});
