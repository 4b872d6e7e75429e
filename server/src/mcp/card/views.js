// Shows a tool's result at once, and then fetches what it lacks: a display's screenshot, a picture's name.

/** @typedef {{name: string, status: string, lastSeenAt?: string, localTime: string, tags: string[], diagnosis?: {summary: string, evidence: string[]}}} Display */
/** @typedef {{status?: string, capturedAt?: string, stale?: boolean, matchesProgram?: boolean, title?: string, localTime?: string}} Shot */
/** @typedef {{title?: string, item?: {name: string}}} Explanation */
/** @typedef {{name: string, version: number, publishedVersion?: number, uses: {count: number, items: {name: string}[]}}} Scene */
/** @typedef {{source: string, version?: number, findings: {message: string}[]}} Rendering */
/** @typedef {{contentId: string, name?: string, kind?: string, lengthSeconds?: number, playsNow?: boolean}} Item */
/** @typedef {{id: string, name: string, itemCount: number, shuffle: boolean, totalSeconds?: number, items: Item[]}} Playlist */
/** @typedef {(...children: Child[]) => void} Draw */

/** The most rows of a list that are shown. */
const ROWS = 8;
const THUMBNAIL_WIDTH = 192;
const card = /** @type {HTMLElement} */ (document.querySelector('main'));
let latestView = 0;

/**
 * Begins a view. What an earlier one still draws, once its calls come back, is dropped.
 * @returns {Draw}
 */
function newView() {
  const view = ++latestView;
  return (...children) => {
    if (view === latestView) card.replaceChildren(element('article', ...children));
  };
}

/** @param {Answer<Shot>} shot */
function shotCaption({ data, failure }) {
  if (data?.status === 'no_screenshot') return 'No screenshot yet.';
  if (data?.capturedAt) return `${data.stale ? 'Last screenshot before it went offline' : 'Screenshot'}, ${moment(data.capturedAt)}`;
  return data?.localTime ? `Drawn by the server: what is due at ${data.localTime.slice(0, 16).replace('T', ' ')}, its local time` : failure;
}

/**
 * @param {Draw} draw
 * @param {string} displayId
 * @param {Answer<any>} first The result of get_display, or of a tool that gives a picture of one.
 */
async function showDisplay(draw, displayId, first) {
  /** @type {[Answer<Display>, Answer<Shot>, Answer<Explanation>, string | undefined]} */
  let [display, shot, due, problem] = 'diagnosis' in first.data ? [first, {}, {}, undefined] : [{}, first, {}, undefined];
  const capture = async () => {
    const taken = await callTool('capture_screenshot', { displayId });
    problem = taken.failure;
    if (taken.data) shot = taken;
    [display, due] = await Promise.all([callTool('get_display', { displayId }), callTool('explain_display', { displayId })]);
    redraw();
  };
  const redraw = () => {
    const { name = 'Display', status, lastSeenAt, tags, diagnosis } = display.data ?? {};
    draw(
      heading(name, status?.replace('_', ' '), status === 'online' ? 'good' : status === 'offline' ? 'bad' : 'plain'),
      figure(shot.picture, shotCaption(shot)),
      shot.data?.matchesProgram === false && element('p.warning', 'This is not what should be on the screen.'),
      element('p', diagnosis?.summary),
      element('ul', ...(diagnosis?.evidence ?? []).slice(0, ROWS).map(line => element('li', line))),
      facts({ 'Due now': due.data?.title, 'Last seen': lastSeenAt && moment(lastSeenAt), Tags: tags?.join(', ') }),
      problem && element('p.warning', problem),
      host.callsTools && status === 'online' && button('Take a new screenshot', capture),
    );
  };
  redraw();
  [display, shot, due] = await Promise.all([
    display.data ? display : callTool('get_display', { displayId }),
    shot.data ? shot : callTool('get_player_screenshot', { displayId }),
    callTool('explain_display', { displayId }),
  ]);
  redraw();
}

/**
 * @param {Draw} draw
 * @param {string | undefined} sceneId A document that was only drawn has none.
 * @param {Answer<any>} first The result of get_scene or render_scene.
 */
async function showScene(draw, sceneId, first) {
  /** @type {[Answer<Scene>, Answer<Rendering>]} */
  let [scene, rendering] = first.picture ? [{}, first] : [first, {}];
  const redraw = () => {
    const { name = 'Scene', version = 0, publishedVersion, uses } = scene.data ?? {};
    const { source, version: drawn, findings = [] } = rendering.data ?? {};
    const caption = source && sceneId ? `${source === 'published' ? 'Published' : 'Draft'}, version ${drawn}` : rendering.failure;
    // A draft and its published version are two uses.
    const users = [...new Set(uses?.items.map(use => use.name))];
    const state = sceneId ? (source ?? (publishedVersion ? 'published' : 'draft')) : 'not saved';
    draw(
      heading(name, state, state === 'published' ? 'good' : 'plain'),
      figure(rendering.picture, caption),
      ...findings.slice(0, ROWS).map(({ message }) => element('p.warning', message)),
      facts({
        'Not yet published': Boolean(publishedVersion) && version > Number(publishedVersion) && `Version ${version}`,
        'Used by': uses && (users.slice(0, ROWS).join(', ') || 'Nothing') + (users.length > ROWS ? ' and more' : ''),
      }),
    );
  };
  redraw();
  if (!sceneId) return;
  if (scene.data) rendering = await callTool('render_scene', { sceneId, width: 960 });
  else scene = await callTool('get_scene', { sceneId });
  redraw();
}

/** @param {Item} item */
async function thumbnailOf({ contentId }) {
  if (contentId.startsWith('scn_')) return (await callTool('render_scene', { sceneId: contentId, width: THUMBNAIL_WIDTH })).picture;
  return contentId.startsWith('med_') ? (await callTool('get_media', { mediaId: contentId })).picture : undefined;
}

/**
 * @param {Draw} draw
 * @param {Playlist} playlist
 */
async function showPlaylist(draw, playlist) {
  /** @type {Map<string, string | undefined>} */
  const thumbnails = new Map();
  /** @param {Item} item */
  const row = ({ contentId, name, kind, lengthSeconds, playsNow }) => {
    const thumbnail = thumbnails.get(contentId);
    const notes = [kind, lengthSeconds && duration(lengthSeconds), playsNow === false && 'not playing now'].filter(Boolean);
    const words = element('div', element('bdi', name ?? contentId), element('small', notes.join(' · ')));
    return element('li', host.callsTools && element('span.thumbnail', thumbnail && image(thumbnail, '')), words);
  };
  const redraw = () => {
    const { name, itemCount, shuffle, totalSeconds, items } = playlist;
    const shown = items.slice(0, ROWS);
    draw(
      heading(name, counted(itemCount, 'item')),
      element('ol', ...shown.map(row)),
      itemCount > shown.length && element('small', `and ${itemCount - shown.length} more`),
      facts({ Length: Boolean(totalSeconds) && duration(Number(totalSeconds)), Order: shuffle && 'Shuffled' }),
    );
  };
  redraw();
  playlist = (await callTool('api_read', { operation: 'get_playlist', input: { playlistId: playlist.id } })).data ?? playlist;
  redraw();
  for (const item of playlist.items.slice(0, ROWS)) {
    if (!thumbnails.has(item.contentId)) thumbnails.set(item.contentId, await thumbnailOf(item));
    redraw();
  }
}

/**
 * @param {Draw} draw
 * @param {{items: Playlist[], total: number}} page
 */
function showPlaylists(draw, { items, total }) {
  const shown = items.slice(0, ROWS);
  /** @param {Playlist} playlist */
  const open = playlist => {
    const drawOne = newView();
    const back = button('All playlists', () => showPlaylists(newView(), { items, total }));
    return showPlaylist((...children) => drawOne(...children, back), playlist);
  };
  draw(
    heading('Playlists', String(total)),
    element('ol', ...shown.map(one => element('li', button(one.name, () => open(one)), element('small', counted(one.itemCount, 'item'))))),
    total > shown.length && element('small', `and ${total - shown.length} more`),
  );
}

newView()(element('p.blank', 'Waiting for Placard…'));
// A host need not say which tool was called, so the result's shape decides.
connectToHost((answer, input) => {
  const [draw, { data, failure }] = [newView(), answer];
  if (!data) draw(element('p.warning', failure));
  else if (data.status === 'preview') draw(heading('Preview', 'nothing has changed'), element('p', data.effect.summary));
  else if (data.status === 'pending_review') draw(heading('Waiting for a person', 'in review'), element('p', data.effect?.summary));
  else if (data.status === 'executed') showPlaylist(draw, data.result);
  else if (input.displayId) showDisplay(draw, input.displayId, answer);
  else if (data.total === 1) showPlaylist(draw, data.items[0]);
  else if (data.items) showPlaylists(draw, data);
  else showScene(draw, input.sceneId, answer);
});
