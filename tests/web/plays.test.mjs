// Proof of play from a web display, against what was seen on its page.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { until } from '../support/wait.mjs';
import { BLACK, BLUE, GREEN, HOUR_MS, RED, YELLOW, checkIns, cutOff, plain, rig, turns, widget } from './rig.mjs';

const site = rig();

/** A display's figures, by content. */
async function report(displayId) {
  const { items } = await site.call('GET', `/v1/reports/plays?displayId=${displayId}`);
  return new Map(items.map(row => [row.id, row]));
}

/** Adds the colour of each picture that a page puts on a stage to a list, with no help from its script. */
async function watch(page, seen) {
  await page.exposeFunction('saw', color => seen.push(color));
  await page.addInitScript(() => {
    const pictures = changes => changes.flatMap(change => [...change.addedNodes]).filter(node => node.classList?.contains('picture'));
    const colorOf = picture => [...picture.querySelectorAll('*')].map(layer => layer.style.backgroundColor).find(Boolean);
    new MutationObserver(changes => pictures(changes).forEach(picture => window.saw(colorOf(picture)))).observe(document, { childList: true, subtree: true });
  });
}

test('plays that were seen are reported once each, across a reload without the server and lost answers', async () => {
  const colors = [RED, GREEN, BLUE];
  const scenes = await Promise.all(colors.map(color => site.publish(plain(color))));
  const { id, connectionUrl } = await site.show(await site.playlist(scenes.map(contentId => ({ contentId, durationSeconds: 1 }))));
  const [seen, sent] = [[], []];
  const page = await site.open(connectionUrl, { prepare: page => Promise.all([watch(page, seen), checkIns(page, sent)]) });
  const morePlay = (before = seen.length) => until('more plays', () => seen.length >= before + 4);
  await site.stored(id, page);
  await morePlay();
  await site.withoutServer(page, async () => {
    await morePlay();
    await page.reload();
    await morePlay();
    await page.route('**/check-in', route => route.fetch().then(() => null, () => null).then(() => route.abort()).catch(() => null));
  });
  const lost = sent.length;
  await until('final tallies to be sent in vain', () => sent.slice(lost).filter(({ plays }) => plays.some(tally => tally.isFinal)).length >= 2);
  await page.unrouteAll({ behavior: 'ignoreErrors' });
  await site.obey(id, 'screen_off');
  await turns(page, BLACK);
  await page.reload();
  await until('all to be settled', () => sent.at(-1).plays.length === 0);

  const figures = await report(id);
  const counted = colors.map(color => seen.filter(each => each === `rgb(${color.join(', ')})`).length);
  assert.deepEqual(scenes.map(scene => figures.get(scene).plays), counted);
});

test('plays outlast a kill that leaves localStorage unwritten', async () => {
  const scenes = await Promise.all([RED, GREEN].map(color => site.publish(plain(color))));
  const { id, connectionUrl } = await site.show(await site.playlist(scenes.map(contentId => ({ contentId, durationSeconds: 1 }))));
  const seen = [];
  const lose = () => Object.keys(localStorage).filter(key => key.endsWith(' plays')).forEach(key => localStorage.removeItem(key));
  const page = await site.open(connectionUrl, { prepare: page => Promise.all([watch(page, seen), page.addInitScript(lose)]) });
  await site.stored(id, page);
  await site.withoutServer(page, async () => {
    const before = seen.length;
    await until('plays without the server', () => seen.length >= before + 6);
    await page.reload();
  });
  await site.obey(id, 'screen_off');
  await turns(page, BLACK);
  const total = async () => [...(await report(id)).values()].reduce((sum, row) => sum + row.plays, 0);
  // The one that began as the page ended may not have been written.
  await until('the plays', async () => [0, 1].includes(seen.length - (await total())), { everyMs: 300 });
});

test("a zone's items count beside their scene, and one whose file does not come is skipped", async () => {
  const [shown, missing] = [await site.publish({ ...plain(GREEN), widgets: [] }), await site.publish(plain(YELLOW))];
  const playlistId = await site.playlist([shown, missing].map(contentId => ({ contentId, durationSeconds: 1 })));
  const scene = await site.publish({ ...plain(RED), widgets: [widget('playlist', [0, 0, 320, 180], { playlistId })] });
  const { id, connectionUrl } = await site.show(scene);
  await site.open(connectionUrl, { prepare: page => page.route('**/blobs/**', route => route.fulfill({ status: 503 })) });
  const figures = await until('three turns', async () => {
    const all = await report(id);
    return all.get(missing)?.skips >= 3 && all.get(shown).plays >= 3 && all.get(scene).seconds >= 4 && all;
  });
  assert.deepEqual([figures.get(scene).plays, figures.get(missing).plays, figures.get(missing).seconds, figures.get(shown).skips], [1, 0, 0, 0]);
  assert.ok(Math.abs(figures.get(scene).seconds - figures.get(shown).seconds) <= 2);
});

test('an item that cannot be decoded fails its turns', async () => {
  const [shown, broken] = [await site.publish({ ...plain(GREEN), widgets: [] }), await site.publish(plain(YELLOW))];
  const { id, connectionUrl } = await site.show(await site.playlist([shown, broken].map(contentId => ({ contentId, durationSeconds: 1 }))));
  const spoil = async route => route.fulfill({ body: (await (await route.fetch()).body()).fill(0) });
  await site.open(connectionUrl, { prepare: page => page.route('**/blobs/**', route => spoil(route).catch(() => null)) });
  const figures = await until('two failures', async () => {
    const row = (await report(id)).get(broken);
    return row?.failures >= 2 && row;
  });
  assert.deepEqual([figures.plays, figures.seconds], [0, 0]);
});

test('an hour that ends offline becomes final, and the next has the time but not the play', async () => {
  const { id, connectionUrl } = await site.display(plain(RED));
  const sent = [];
  const page = await site.open(connectionUrl, { prepare: page => Promise.all([page.clock.install(), checkIns(page, sent)]) });
  await site.stored(id, page);
  await cutOff(page);
  await page.clock.fastForward(HOUR_MS);
  const { plays } = await until('two hours', () => sent.findLast(({ plays }) => plays.length >= 2));
  const [first, last] = [plays[0], plays.at(-1)];
  assert.deepEqual([first.plays, first.isFinal, last.plays, last.isFinal], [1, true, 0, false]);
  assert.ok(last.hourMs > first.hourMs && last.hourMs % HOUR_MS === 0 && last.shownMs > 0);
});
