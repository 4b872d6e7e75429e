// The brand kit and the apps change what real screens show, though no scene gets a new version.
import { test } from 'node:test';
import { isNear, pixelOf } from '../support/pictures.mjs';
import { until } from '../support/wait.mjs';
import { rig } from './rig.mjs';

test('a new kit and an uninstalled app reach both kinds of screen', async t => {
  const { server, native, browser } = await rig(t, { width: 640, height: 360 });
  const date = { widgetType: 'date', frame: { x: 0, y: 0, w: 640, h: 360 }, config: { backgroundColor: 'brand.primary' } };
  const document = { canvas: { width: 640, height: 360, backgroundColor: 'brand.dark' }, widgets: [date] };
  const { id: contentId } = await server.call('POST', '/v1/scenes', { name: 'Today', document });
  await server.call('POST', `/v1/scenes/${contentId}/publish`, {});
  const { screen, code } = await native('cpu');
  await server.call('POST', '/v1/displays/pair', { code, name: 'Native', contentId });
  const { connectionUrl } = await server.call('POST', '/v1/web-displays', { name: 'Browser', contentId });
  const screens = [screen, await browser(connectionUrl)];
  const turn = color =>
    Promise.all(screens.map(each => until(`rgb(${color})`, async () => isNear(pixelOf(await each.grab(), 20, 20), color))));

  await turn([0x2a, 0x46, 0xd4]);
  await server.call('PATCH', '/v1/brand-kit', { colors: { primary: 'rgb(0, 128, 0)', dark: 'rgb(80, 0, 0)' } });
  await turn([0, 128, 0]);
  await server.call('POST', '/v1/apps/date/uninstall', {});
  await turn([80, 0, 0]);
});
