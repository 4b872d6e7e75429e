// Gives a server people, and signs a browser in as one of them.

export const PASSWORD = 'seven lanterns drift';

/** Posts a new person's form to a set-up or invitation link, wherever the public URL says that the server is. */
async function accept(server, link, fields) {
  const url = `${server.url}/${link.split('/').slice(-2).join('/')}`;
  const response = await fetch(url, { method: 'POST', body: new URLSearchParams(fields), redirect: 'manual' });
  if (response.status !== 303) throw new Error(`${url}: ${response.status} ${await response.text()}`);
  return { email: fields.email, password: fields.password };
}

/** Uses the server's set-up link, and gives the owner's `email` and `password`. */
export async function setUpOwner(server, { name = 'Olive Owner', email = 'olive@example.org' } = {}) {
  return accept(server, await server.setupLink, { name, email, password: PASSWORD });
}

/** Invites a person and accepts for them, and gives their `email` and `password`. */
export async function addPerson(server, role, { name = role, email = `${role}@example.org` } = {}) {
  const { url } = await server.call('POST', '/v1/invitations', { email, role });
  return accept(server, url, { name, email, password: PASSWORD });
}

/** Fills in the sign-in page, which `page` must be showing, and waits for the page after it. */
export async function signIn(page, { email, password }) {
  await page.getByLabel('Email').fill(email);
  await page.getByLabel('Password').fill(password);
  await page.getByRole('button', { name: 'Sign in', exact: true }).click();
  await page.waitForURL(url => !url.pathname.endsWith('/sign-in'));
}
