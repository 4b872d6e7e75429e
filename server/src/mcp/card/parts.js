// The pieces that the card's views are made of. Text goes in as text nodes only, so a name is never markup.

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * @param {string} selector A tag, perhaps with classes: `p.note`.
 * @param {...Child} children
 */
function element(selector, ...children) {
  const [tag, ...classes] = selector.split('.');
  const node = document.createElement(tag);
  node.classList.add(...classes);
  // A name may be Arabic or Hebrew, and must not turn the words around it.
  if (tag === 'h1' || tag === 'dd') node.dir = 'auto';
  node.append(...children.filter(child => typeof child === 'string' || child instanceof Node));
  return node;
}

/**
 * @param {string} title
 * @param {string} [badge]
 * @param {'good' | 'bad' | 'plain'} [tone]
 */
function heading(title, badge, tone = 'plain') {
  return element('header', element('h1', title), badge && element(`span.badge.${tone}`, badge));
}

/**
 * @param {string} source
 * @param {string} description
 */
function image(source, description) {
  return Object.assign(new Image(), { src: source, alt: description });
}

/**
 * A picture with its caption, or the words that stand in for it.
 * @param {string | undefined} source
 * @param {string | undefined} caption
 */
function figure(source, caption) {
  if (source) return element('figure', image(source, caption ?? ''), element('figcaption', caption));
  return caption ? element('p.blank', caption) : undefined;
}

/** @param {Record<string, string | false | null | undefined>} rows Those with no value are left out. */
function facts(rows) {
  const given = Object.entries(rows).filter(([, value]) => value);
  return given.length > 0 && element('dl', ...given.map(([name, value]) => element('div', element('dt', name), element('dd', value))));
}

/**
 * A button that is off while its work runs.
 * @param {string} label
 * @param {() => Promise<void> | void} work
 */
function button(label, work) {
  const node = element('button', label);
  node.addEventListener('click', async () => {
    node.toggleAttribute('disabled', true);
    await work();
    node.toggleAttribute('disabled', false);
  });
  return node;
}

/** @param {string} time In RFC 3339. */
function moment(time) {
  const { locale, timeZone } = host.context;
  return new Date(time).toLocaleString(locale, { dateStyle: 'medium', timeStyle: 'short', timeZone });
}

/** @param {number} seconds */
function duration(seconds) {
  const whole = Math.round(seconds);
  return whole < 60 ? `${whole} s` : `${Math.floor(whole / 60)}:${String(whole % 60).padStart(2, '0')} min`;
}

/**
 * @param {number} count
 * @param {string} noun
 */
function counted(count, noun) {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}
