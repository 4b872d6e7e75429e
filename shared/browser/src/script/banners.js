// Gets rid of cookie banners: it declines where a banner lets it, and hides what is left. It never accepts.

/** The outermost elements of the common consent tools, some of which keep their words in a frame of another site. */
const KNOWN_BANNERS = `#onetrust-consent-sdk, #CybotCookiebotDialog, #CybotCookiebotDialogBodyUnderlay, #usercentrics-root,
  #usercentrics-cmp-ui, #didomi-host, #qc-cmp2-container, #truste-consent-track, #cmpwrapper, #iubenda-cs-banner,
  [id^=sp_message_container], .fc-consent-root, .cky-consent-container, .osano-cm-window, .cc-window`;
const ABOUT_COOKIES = /cookie|consent|tracking|einwilligung|datenschutz|ciasteczk|eväste|kakor|куки|クッキー|쿠키/i;
const DECLINING = new RegExp(
  'reject|decline|refuse|deny|disagree|do not (accept|agree|consent)|without accepting|no,? thanks|(necessary|essential|required)( cookies)? only|' +
    'only (strictly )?(necessary|essential|required)|ablehnen|nur (notwendige|erforderliche|essen[zt]ielle)|sans accepter|rechazar|rifiuta|' +
    'weiger|afwijzen|rejeitar|recusar|odrzuć|avvisa|afvis|avslå|hylkää|odmítnout|отклонить|拒否|拒绝|거부',
  'i',
);
const AGREEING = /accept|agree|allow|got it|understand|^ok(ay)?\b|akzeptier|zustimm|einverstanden|acept|accett|aceit|akkoord|akceptuj|godkänn|hyväksy|принять|同意|接受|동의/i;

/** Presses a banner's button for declining, and says whether there was one. */
function declineBanners() {
  const button = findBanners().flatMap(buttonsIn).find(each => DECLINING.test(labelOf(each)));
  button?.click();
  return button !== undefined;
}

/** Hides the banners with the veils behind them, and lets the page scroll again. */
function hideBanners() {
  const banners = findBanners();
  if (banners.length === 0) return;
  const isVeil = (/** @type {HTMLElement} */ element) => {
    const { width, height } = element.getBoundingClientRect();
    const isEmpty = element.children.length === 0 && !element.shadowRoot && element.textContent?.trim() === '';
    const { position, zIndex } = getComputedStyle(element);
    return element.localName === 'div' && isEmpty && position === 'fixed' && Number(zIndex) > 0 && width >= innerWidth && height >= innerHeight;
  };
  for (const element of banners.concat(elementsIn(document).filter(isVeil))) {
    if (element instanceof HTMLDialogElement) element.close();
    element.style.setProperty('display', 'none', 'important');
  }
  for (const element of [document.documentElement, document.body]) element.style.setProperty('overflow', 'visible', 'important');
}

/** What floats over the page, speaks of cookies and asks for an answer. A bakery's menu does only the second. */
function findBanners() {
  return elementsIn(document).filter(element => {
    if (element.matches(KNOWN_BANNERS)) return true;
    const floats = /fixed|sticky/.test(getComputedStyle(element).position) || element.matches('dialog, [role$=dialog]');
    if (!floats || element === document.body || element.getClientRects().length === 0) return false;
    if (element instanceof HTMLIFrameElement) return ABOUT_COOKIES.test(`${element.id} ${element.title}`);
    const words = element.innerText;
    // An app may be one fixed element with its banner inside.
    const holdsPage = words.length > 3000 || element.querySelector('main, canvas, video') !== null;
    const asks = () => buttonsIn(element).some(button => DECLINING.test(labelOf(button)) || AGREEING.test(labelOf(button)));
    return !holdsPage && ABOUT_COOKIES.test(words) && asks();
  }).filter((element, _, all) => element.matches(KNOWN_BANNERS) || !all.some(inner => inner !== element && element.contains(inner) && hasOwnWords(element, inner)));
}

/**
 * Whether an element says more than the banner inside it, and so is more than a veil round that.
 * @param {HTMLElement} element
 * @param {HTMLElement} inner
 */
function hasOwnWords(element, inner) {
  return element.innerText.trim() !== inner.innerText.trim();
}

/** @param {HTMLElement} banner */
function buttonsIn(banner) {
  const isButton = (/** @type {HTMLElement} */ element) => element.matches('button, a, [role=button], input[type=button], input[type=submit]');
  return elementsIn(banner).filter(element => isButton(element) && element.getClientRects().length > 0 && labelOf(element).length <= 60);
}

/** @param {HTMLElement} button */
function labelOf(button) {
  return (button instanceof HTMLInputElement ? button.value : button.innerText).trim();
}

/**
 * All that is below a node, through open shadow roots too.
 * @param {Document | HTMLElement | ShadowRoot} parent
 * @returns {HTMLElement[]}
 */
function elementsIn(parent) {
  const own = [...parent.querySelectorAll('*')].filter(element => element instanceof HTMLElement);
  const hosts = parent instanceof HTMLElement ? [parent, ...own] : own;
  return own.concat(hosts.flatMap(host => (host.shadowRoot ? elementsIn(host.shadowRoot) : [])));
}
