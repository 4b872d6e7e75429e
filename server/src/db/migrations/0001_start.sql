-- Times are milliseconds since 1970. A `name_key` is the name in lower case, for searching.

CREATE TABLE organizations (
  id TEXT PRIMARY KEY,
  name TEXT NOT NULL,
  locale TEXT NOT NULL,
  blocking_checks TEXT NOT NULL DEFAULT '[]',
  time_zone TEXT NOT NULL
);

-- A person belongs to no one organization. `email` is in lower case.
CREATE TABLE people (
  id TEXT PRIMARY KEY,
  email TEXT NOT NULL UNIQUE,
  name TEXT NOT NULL,
  password_hash TEXT NOT NULL,
  reset_hash TEXT UNIQUE,
  reset_until BIGINT
);

CREATE TABLE sign_ins (
  secret_hash TEXT PRIMARY KEY,
  person_id TEXT NOT NULL REFERENCES people ON DELETE CASCADE,
  organization_id TEXT,
  expires_at BIGINT NOT NULL
);
CREATE INDEX sign_ins_by_person ON sign_ins (person_id);

-- `handle` is the authenticator's id for it, in hexadecimal.
CREATE TABLE passkeys (
  id TEXT PRIMARY KEY,
  person_id TEXT NOT NULL REFERENCES people ON DELETE CASCADE,
  name TEXT NOT NULL,
  handle TEXT NOT NULL UNIQUE,
  passkey TEXT NOT NULL,
  created_at BIGINT NOT NULL,
  last_used_at BIGINT
);
CREATE INDEX passkeys_by_person ON passkeys (person_id);

-- An organization's first owner has no person until its set-up link is used.
CREATE TABLE accounts (
  id TEXT PRIMARY KEY,
  organization_id TEXT NOT NULL REFERENCES organizations,
  person_id TEXT REFERENCES people,
  name TEXT NOT NULL,
  name_key TEXT NOT NULL,
  role TEXT NOT NULL,
  setup_hash TEXT UNIQUE,
  setup_until BIGINT,
  created_at BIGINT NOT NULL,
  UNIQUE (person_id, organization_id)
);
CREATE INDEX accounts_listed ON accounts (organization_id, id);

CREATE TABLE locations (
  id TEXT PRIMARY KEY,
  organization_id TEXT NOT NULL REFERENCES organizations,
  parent_id TEXT REFERENCES locations DEFERRABLE INITIALLY DEFERRED,
  name TEXT NOT NULL,
  name_key TEXT NOT NULL,
  time_zone TEXT,
  external_id TEXT,
  opening_hours TEXT,
  version BIGINT NOT NULL DEFAULT 1,
  UNIQUE (organization_id, external_id)
);
CREATE INDEX locations_listed ON locations (organization_id, id);
CREATE INDEX locations_by_parent ON locations (parent_id);

-- Each location with itself and all above it.
CREATE TABLE location_tree (
  organization_id TEXT NOT NULL,
  ancestor_id TEXT NOT NULL REFERENCES locations ON DELETE CASCADE,
  location_id TEXT NOT NULL REFERENCES locations ON DELETE CASCADE,
  distance BIGINT NOT NULL,
  PRIMARY KEY (ancestor_id, location_id)
);
CREATE INDEX location_tree_upwards ON location_tree (location_id, distance);

-- Keys, connected apps, service clients, and each account's own. Deleting one ends all that hangs on it.
CREATE TABLE credentials (
  id TEXT PRIMARY KEY,
  organization_id TEXT NOT NULL REFERENCES organizations,
  account_id TEXT NOT NULL REFERENCES accounts ON DELETE CASCADE,
  kind TEXT NOT NULL,
  name TEXT NOT NULL,
  name_key TEXT NOT NULL,
  secret_hash TEXT UNIQUE,
  level TEXT NOT NULL,
  areas TEXT NOT NULL,
  location_id TEXT REFERENCES locations,
  created_at BIGINT NOT NULL,
  last_used_at BIGINT
);

CREATE TABLE mcp_sessions (
  id_hash TEXT PRIMARY KEY,
  organization_id TEXT NOT NULL,
  credential_id TEXT NOT NULL REFERENCES credentials ON DELETE CASCADE,
  expires_at BIGINT NOT NULL
);
CREATE INDEX mcp_sessions_by_credential ON mcp_sessions (credential_id, expires_at);
CREATE INDEX credentials_of_account ON credentials (account_id, kind);
CREATE INDEX credentials_of_kind ON credentials (organization_id, kind, id);

-- `credential_id` made it, and `name_key` is the email that it is for.
CREATE TABLE invitations (
  id TEXT PRIMARY KEY,
  organization_id TEXT NOT NULL REFERENCES organizations,
  credential_id TEXT NOT NULL REFERENCES credentials ON DELETE CASCADE,
  name_key TEXT NOT NULL,
  role TEXT NOT NULL,
  secret_hash TEXT NOT NULL UNIQUE,
  expires_at BIGINT NOT NULL,
  UNIQUE (organization_id, name_key)
);
CREATE INDEX invitations_listed ON invitations (organization_id, id);
CREATE INDEX invitations_by_credential ON invitations (credential_id);

-- OAuth clients that have registered themselves, and service clients, which have a credential and never expire.
CREATE TABLE oauth_clients (
  id_hash TEXT PRIMARY KEY,
  name TEXT NOT NULL,
  redirect_uris TEXT NOT NULL,
  proof TEXT NOT NULL,
  credential_id TEXT UNIQUE REFERENCES credentials ON DELETE CASCADE,
  is_used BIGINT NOT NULL,
  expires_at BIGINT
);
CREATE INDEX oauth_clients_unused ON oauth_clients (is_used, expires_at);

-- What a person has granted. Until its code is redeemed it has no family of refresh tokens, and expires with the code.
CREATE TABLE oauth_grants (
  credential_id TEXT PRIMARY KEY REFERENCES credentials ON DELETE CASCADE,
  organization_id TEXT NOT NULL,
  client_id TEXT NOT NULL,
  redirect_uri TEXT NOT NULL,
  resource TEXT NOT NULL,
  challenge TEXT NOT NULL,
  code_hash TEXT NOT NULL UNIQUE,
  family_hash TEXT UNIQUE,
  salt TEXT NOT NULL,
  expires_at BIGINT NOT NULL
);
CREATE INDEX oauth_grants_by_client ON oauth_grants (client_id);

CREATE TABLE oauth_access_tokens (
  hash TEXT PRIMARY KEY,
  credential_id TEXT NOT NULL REFERENCES credentials ON DELETE CASCADE,
  resource TEXT NOT NULL,
  masked_key TEXT NOT NULL,
  expires_at BIGINT NOT NULL
);
CREATE INDEX oauth_access_tokens_by_credential ON oauth_access_tokens (credential_id);

-- A grant's newest has no `expires_at`. The others have been spent, and are in their grace.
CREATE TABLE oauth_refresh_tokens (
  hash TEXT PRIMARY KEY,
  credential_id TEXT NOT NULL REFERENCES credentials ON DELETE CASCADE,
  expires_at BIGINT
);
CREATE INDEX oauth_refresh_tokens_by_credential ON oauth_refresh_tokens (credential_id);

-- Copies of the metadata and keys that clients publish.
CREATE TABLE oauth_documents (
  url TEXT PRIMARY KEY,
  body TEXT NOT NULL,
  expires_at BIGINT NOT NULL
);

-- The signed assertions that have been accepted, by the hash of their client and `jti`.
CREATE TABLE oauth_assertions (
  id TEXT PRIMARY KEY,
  expires_at BIGINT NOT NULL
);

-- The names are those of the time. For an approval, `proposal` says what was applied and who proposed it, and the
-- columns after it repeat what a search needs of that.
CREATE TABLE audit (
  id TEXT PRIMARY KEY,
  organization_id TEXT NOT NULL REFERENCES organizations,
  at BIGINT NOT NULL,
  account_id TEXT NOT NULL,
  account_name TEXT NOT NULL,
  credential_id TEXT NOT NULL,
  app TEXT NOT NULL,
  door TEXT NOT NULL,
  operation TEXT NOT NULL,
  summary TEXT NOT NULL,
  name_key TEXT NOT NULL,
  object_ids TEXT NOT NULL,
  correlation_id TEXT NOT NULL,
  proposal TEXT,
  proposer_account_id TEXT,
  proposer_credential_id TEXT,
  proposed_operation TEXT
);
CREATE INDEX audit_listed ON audit (organization_id, id, at, account_id, credential_id, operation,
  proposer_account_id, proposer_credential_id, proposed_operation);

CREATE TABLE audit_objects (
  organization_id TEXT NOT NULL,
  object_id TEXT NOT NULL,
  audit_id TEXT NOT NULL,
  is_new BOOLEAN NOT NULL,
  PRIMARY KEY (object_id, audit_id)
);

-- The last change that wrote each object, or gave each display a new program.
CREATE TABLE last_changes (
  object_id TEXT PRIMARY KEY,
  organization_id TEXT NOT NULL,
  audit_id TEXT NOT NULL
);

-- A review outlasts its credential. `fingerprint`, `input`, `file` and `basis` are null once it has ended.
CREATE TABLE reviews (
  id TEXT PRIMARY KEY,
  organization_id TEXT NOT NULL REFERENCES organizations,
  credential_id TEXT NOT NULL,
  status TEXT NOT NULL,
  created_at BIGINT NOT NULL,
  expires_at BIGINT NOT NULL,
  ended_at BIGINT,
  proposer TEXT NOT NULL,
  decider TEXT,
  reason TEXT,
  created_ids TEXT NOT NULL DEFAULT '[]',
  operation TEXT NOT NULL,
  required TEXT NOT NULL,
  note TEXT,
  name_key TEXT NOT NULL,
  effect TEXT NOT NULL,
  fingerprint TEXT,
  file TEXT,
  basis TEXT,
  input TEXT
);
CREATE INDEX reviews_listed ON reviews (organization_id, id, credential_id, status, expires_at);
CREATE INDEX reviews_waiting ON reviews (organization_id, credential_id, fingerprint, expires_at) WHERE status = 'pending';

-- Where assistants are held to the propose level. `id` is that of the location, or with none, of the organization.
CREATE TABLE holds (
  id TEXT PRIMARY KEY,
  organization_id TEXT NOT NULL REFERENCES organizations,
  location_id TEXT REFERENCES locations ON DELETE CASCADE,
  held_since BIGINT NOT NULL
);
CREATE INDEX holds_listed ON holds (organization_id, id);

-- The encrypted results of recent calls, for retries.
CREATE TABLE replays (
  id TEXT PRIMARY KEY,
  organization_id TEXT NOT NULL,
  fingerprint TEXT NOT NULL,
  sealed TEXT NOT NULL,
  expires_at BIGINT NOT NULL
);
CREATE INDEX replays_expiring ON replays (expires_at);

CREATE TABLE replay_touches (
  organization_id TEXT NOT NULL,
  replay_id TEXT NOT NULL REFERENCES replays ON DELETE CASCADE,
  object_id TEXT NOT NULL,
  PRIMARY KEY (replay_id, object_id)
);
CREATE INDEX replay_touches_by_object ON replay_touches (object_id);

-- `named_at` is the last time at which the blob was known to be needed.
CREATE TABLE blobs (
  hash TEXT PRIMARY KEY,
  named_at BIGINT NOT NULL
);

-- Work that is still to be done. `id` is the hash of the queue and the job.
CREATE TABLE jobs (
  id TEXT PRIMARY KEY,
  organization_id TEXT NOT NULL,
  queue TEXT NOT NULL,
  job TEXT NOT NULL,
  due_at BIGINT NOT NULL,
  failures BIGINT NOT NULL
);
CREATE INDEX jobs_due ON jobs (queue, due_at, id);

-- What has happened, and has not been handed to webhooks and subscribers yet.
CREATE TABLE events (
  id TEXT PRIMARY KEY,
  organization_id TEXT NOT NULL,
  name TEXT NOT NULL,
  display_id TEXT,
  data TEXT NOT NULL,
  at BIGINT NOT NULL
);

-- Scenes name a source by its `key`. `origin` holds its secrets, and `address` all that may be told of it.
CREATE TABLE data_sources (
  id TEXT PRIMARY KEY,
  organization_id TEXT NOT NULL REFERENCES organizations,
  key TEXT NOT NULL,
  name TEXT NOT NULL,
  name_key TEXT NOT NULL,
  kind TEXT NOT NULL,
  version BIGINT NOT NULL,
  -- Counts the changes that outdate a review of what shows it. A refresh is none, and nor are a till's new values.
  edition BIGINT NOT NULL DEFAULT 0,
  origin TEXT NOT NULL,
  address TEXT,
  options TEXT NOT NULL,
  refresh_seconds BIGINT,
  hash TEXT NOT NULL DEFAULT '',
  item_count BIGINT NOT NULL DEFAULT 0,
  notes TEXT NOT NULL DEFAULT '[]',
  changed_at BIGINT NOT NULL,
  refreshed_at BIGINT NOT NULL,
  tried_at BIGINT NOT NULL,
  stale_since BIGINT,
  failure TEXT,
  UNIQUE (organization_id, key)
);
CREATE INDEX data_sources_listed ON data_sources (organization_id, id);

-- A source's last good values. They lie apart, so that a fetch that changes nothing does not write them again.
CREATE TABLE data_values (
  source_id TEXT PRIMARY KEY REFERENCES data_sources ON DELETE CASCADE,
  organization_id TEXT NOT NULL,
  data TEXT NOT NULL
);

CREATE TABLE blob_owners (
  organization_id TEXT NOT NULL,
  owner_id TEXT NOT NULL,
  hash TEXT NOT NULL,
  PRIMARY KEY (owner_id, hash)
);
CREATE INDEX blob_owners_by_hash ON blob_owners (hash);

-- Whatever a `contentId` can name. `version` and `body` are null unless it can be played, and `fault` may say why.
CREATE TABLE content (
  id TEXT PRIMARY KEY,
  organization_id TEXT NOT NULL REFERENCES organizations,
  kind TEXT NOT NULL,
  name TEXT NOT NULL,
  version BIGINT,
  anchor BIGINT,
  body TEXT,
  fault TEXT,
  resumed TEXT NOT NULL DEFAULT '[]'
);

-- `bundle` has a deleted object's rows. Its blobs stay owned until it leaves the bin.
CREATE TABLE recycle_bin (
  id TEXT PRIMARY KEY,
  organization_id TEXT NOT NULL,
  object_id TEXT NOT NULL UNIQUE,
  kind TEXT NOT NULL,
  name TEXT NOT NULL,
  name_key TEXT NOT NULL,
  location_id TEXT,
  deleted_at BIGINT NOT NULL,
  restorable_until BIGINT NOT NULL,
  deleted_by TEXT NOT NULL,
  bundle TEXT NOT NULL
);
CREATE INDEX recycle_bin_listed ON recycle_bin (organization_id, id);

-- What deleted content was called, for reports.
CREATE TABLE former_content (
  id TEXT PRIMARY KEY,
  organization_id TEXT NOT NULL,
  kind TEXT NOT NULL,
  name TEXT NOT NULL
);

-- What each object refers to, by its draft or live.
CREATE TABLE uses (
  organization_id TEXT NOT NULL,
  user_id TEXT NOT NULL,
  stage TEXT NOT NULL,
  used_id TEXT NOT NULL,
  PRIMARY KEY (user_id, stage, used_id)
);
CREATE INDEX uses_by_used ON uses (used_id, stage, user_id, organization_id);

-- `file_version` names the file that is in use. `folder_key` is the folder in lower case, with a slash after each name.
-- `kind`, `state` and `font_key` repeat those of that file, so that a filtered list reads one index and no table.
CREATE TABLE media (
  id TEXT PRIMARY KEY,
  organization_id TEXT NOT NULL REFERENCES organizations,
  name TEXT NOT NULL,
  name_key TEXT NOT NULL,
  version BIGINT NOT NULL DEFAULT 0,
  file_version BIGINT NOT NULL DEFAULT 0,
  folder TEXT NOT NULL DEFAULT '',
  folder_key TEXT NOT NULL DEFAULT '',
  alt_text TEXT,
  fit TEXT,
  captions_id TEXT,
  expires_at BIGINT,
  archive_on_expiry BOOLEAN NOT NULL DEFAULT FALSE,
  archived BOOLEAN NOT NULL DEFAULT FALSE,
  created_at BIGINT NOT NULL,
  kind TEXT,
  state TEXT,
  font_key TEXT
);
CREATE INDEX media_listed ON media (organization_id, id, archived, kind, state, font_key, folder_key, name_key);
CREATE INDEX media_by_folder ON media (organization_id, folder_key, folder) WHERE folder_key <> '';
CREATE INDEX media_by_captions ON media (organization_id, captions_id) WHERE captions_id IS NOT NULL;

CREATE TABLE media_tags (
  organization_id TEXT NOT NULL,
  media_id TEXT NOT NULL REFERENCES media ON DELETE CASCADE,
  tag TEXT NOT NULL,
  PRIMARY KEY (media_id, tag)
);
CREATE INDEX media_tags_by_tag ON media_tags (tag, organization_id, media_id);

-- `hash` and `bytes` are the original's. `copies` holds the files that were made from it. `sponsor` is whoever brought
-- it, if they could not put it in use everywhere by themselves. A font that awaits a review has no `font_key` yet.
CREATE TABLE media_files (
  organization_id TEXT NOT NULL,
  media_id TEXT NOT NULL REFERENCES media ON DELETE CASCADE,
  file_version BIGINT NOT NULL,
  state TEXT NOT NULL,
  progress BIGINT,
  failure TEXT,
  hash TEXT,
  bytes BIGINT,
  kind TEXT,
  mime_type TEXT,
  width BIGINT,
  height BIGINT,
  duration_ms BIGINT,
  pages BIGINT,
  font_family TEXT,
  font_key TEXT,
  copies TEXT,
  sponsor TEXT,
  review_id TEXT,
  created_at BIGINT NOT NULL,
  PRIMARY KEY (media_id, file_version)
);
CREATE INDEX media_files_by_hash ON media_files (organization_id, hash);
CREATE INDEX media_files_by_review ON media_files (review_id) WHERE review_id IS NOT NULL;
CREATE INDEX media_files_by_font ON media_files (organization_id, font_key) WHERE font_key IS NOT NULL;

-- What a media item of the kind `web` has besides. Only the browser is ever given `headers`.
CREATE TABLE web_links (
  media_id TEXT PRIMARY KEY REFERENCES media ON DELETE CASCADE,
  organization_id TEXT NOT NULL,
  settings TEXT NOT NULL,
  headers TEXT NOT NULL,
  generation BIGINT NOT NULL,
  refresh TEXT NOT NULL
);

-- A link ends with the credential that made it.
CREATE TABLE upload_links (
  code_hash TEXT PRIMARY KEY,
  organization_id TEXT NOT NULL,
  media_id TEXT NOT NULL UNIQUE REFERENCES media ON DELETE CASCADE,
  file_version BIGINT NOT NULL,
  credential_id TEXT NOT NULL REFERENCES credentials ON DELETE CASCADE,
  expires_at BIGINT NOT NULL
);

-- A playlist's items are its body in `content`.
CREATE TABLE playlists (
  id TEXT PRIMARY KEY,
  organization_id TEXT NOT NULL REFERENCES organizations,
  name TEXT NOT NULL,
  name_key TEXT NOT NULL,
  version BIGINT NOT NULL,
  item_count BIGINT NOT NULL,
  updated_at BIGINT NOT NULL
);
CREATE INDEX playlists_listed ON playlists (organization_id, id);

-- A schedule's entries are its claims.
CREATE TABLE schedules (
  id TEXT PRIMARY KEY,
  organization_id TEXT NOT NULL REFERENCES organizations,
  name TEXT NOT NULL,
  name_key TEXT NOT NULL,
  version BIGINT NOT NULL,
  entry_count BIGINT NOT NULL,
  default_content_id TEXT,
  updated_at BIGINT NOT NULL
);
CREATE INDEX schedules_listed ON schedules (organization_id, id);

-- A campaign has an audience, and unless it is paused, one claim.
CREATE TABLE campaigns (
  id TEXT PRIMARY KEY,
  organization_id TEXT NOT NULL REFERENCES organizations,
  name TEXT NOT NULL,
  name_key TEXT NOT NULL,
  version BIGINT NOT NULL,
  content_id TEXT NOT NULL,
  priority BIGINT NOT NULL,
  rule TEXT,
  paused BOOLEAN NOT NULL,
  updated_at BIGINT NOT NULL
);
CREATE INDEX campaigns_listed ON campaigns (organization_id, id);

-- An organization with no row has the standard kit.
CREATE TABLE brand_kits (
  organization_id TEXT PRIMARY KEY REFERENCES organizations,
  kit TEXT NOT NULL
);

CREATE TABLE uninstalled_apps (
  organization_id TEXT NOT NULL REFERENCES organizations,
  app_id TEXT NOT NULL,
  PRIMARY KEY (organization_id, app_id)
);

CREATE TABLE scenes (
  id TEXT PRIMARY KEY,
  organization_id TEXT NOT NULL REFERENCES organizations,
  name TEXT NOT NULL,
  name_key TEXT NOT NULL,
  version BIGINT NOT NULL,
  published_version BIGINT,
  updated_at BIGINT NOT NULL,
  draft TEXT NOT NULL
);
CREATE INDEX scenes_listed ON scenes (organization_id, id);

CREATE TABLE scene_versions (
  organization_id TEXT NOT NULL,
  scene_id TEXT NOT NULL REFERENCES scenes ON DELETE CASCADE,
  version BIGINT NOT NULL,
  published_at BIGINT NOT NULL,
  document TEXT NOT NULL,
  PRIMARY KEY (scene_id, version)
);

-- `revision` grows with every change to the display's program, and `version` with every edit of its record. `report` is
-- from its last check-in, as `health` is. `mismatch_since` is set while its captures are not what it should show.
-- `sent_at` is when its screen last got a program or was told to fetch one, and `files_id` owns the files made for that.
-- `renew_at` is when something in that program is to be composed again.
CREATE TABLE displays (
  id TEXT PRIMARY KEY,
  organization_id TEXT NOT NULL REFERENCES organizations,
  location_id TEXT REFERENCES locations,
  name TEXT NOT NULL,
  name_key TEXT NOT NULL,
  kind TEXT NOT NULL,
  rotation BIGINT,
  volume BIGINT NOT NULL DEFAULT 100,
  time_zone TEXT,
  suspended BOOLEAN NOT NULL DEFAULT FALSE,
  crop TEXT,
  default_content_id TEXT,
  schedule_id TEXT,
  revision BIGINT NOT NULL DEFAULT 1,
  version BIGINT NOT NULL DEFAULT 1,
  sent_at BIGINT,
  renew_at BIGINT,
  files_id TEXT,
  secret_hash TEXT UNIQUE,
  connected_at BIGINT,
  first_seen_at BIGINT,
  last_seen_at BIGINT,
  hung_up BOOLEAN NOT NULL DEFAULT FALSE,
  online_until BIGINT NOT NULL DEFAULT 0,
  report TEXT,
  health TEXT,
  mismatch_since BIGINT
);
CREATE INDEX displays_due ON displays (renew_at, id) WHERE renew_at IS NOT NULL;
CREATE INDEX displays_listed ON displays (organization_id, id);
CREATE INDEX displays_by_location ON displays (location_id);

-- Each owns the blobs that were made for the programs of some displays.
CREATE TABLE program_files (
  id TEXT PRIMARY KEY,
  organization_id TEXT NOT NULL
);

CREATE TABLE display_tags (
  organization_id TEXT NOT NULL,
  display_id TEXT NOT NULL REFERENCES displays ON DELETE CASCADE,
  tag TEXT NOT NULL,
  PRIMARY KEY (display_id, tag)
);
CREATE INDEX display_tags_by_tag ON display_tags (organization_id, tag);

-- A video wall is a group with a `wall`, its grid, and each of its members has a `place` in that. `location_id` is
-- the pin of the credential that made it.
CREATE TABLE display_groups (
  id TEXT PRIMARY KEY,
  organization_id TEXT NOT NULL REFERENCES organizations,
  name TEXT NOT NULL,
  name_key TEXT NOT NULL,
  version BIGINT NOT NULL DEFAULT 1,
  wall TEXT,
  location_id TEXT REFERENCES locations ON DELETE SET NULL
);
CREATE INDEX display_groups_listed ON display_groups (organization_id, id);

CREATE TABLE group_members (
  organization_id TEXT NOT NULL,
  group_id TEXT NOT NULL REFERENCES display_groups ON DELETE CASCADE,
  display_id TEXT NOT NULL REFERENCES displays ON DELETE CASCADE,
  place TEXT,
  PRIMARY KEY (display_id, group_id)
);
CREATE INDEX group_members_by_group ON group_members (group_id);

-- Each `by_` column says that there are terms of that kind, of which a display must match one.
CREATE TABLE audiences (
  owner_id TEXT PRIMARY KEY,
  organization_id TEXT NOT NULL,
  within_location_id TEXT,
  by_display BOOLEAN NOT NULL,
  by_location BOOLEAN NOT NULL,
  by_group BOOLEAN NOT NULL,
  by_tag BOOLEAN NOT NULL
);
CREATE INDEX audiences_listed ON audiences (organization_id);

CREATE TABLE audience_terms (
  organization_id TEXT NOT NULL,
  owner_id TEXT NOT NULL REFERENCES audiences ON DELETE CASCADE,
  kind TEXT NOT NULL,
  value TEXT NOT NULL,
  PRIMARY KEY (owner_id, kind, value)
);

CREATE VIEW audience_members AS
SELECT a.organization_id, a.owner_id, d.id AS display_id
FROM audiences a JOIN displays d ON d.organization_id = a.organization_id
WHERE (a.within_location_id IS NULL OR EXISTS (
    SELECT 1 FROM location_tree WHERE ancestor_id = a.within_location_id AND location_id = d.location_id))
  AND (NOT a.by_display OR EXISTS (
    SELECT 1 FROM audience_terms WHERE owner_id = a.owner_id AND kind = 'display' AND value = d.id))
  AND (NOT a.by_location OR EXISTS (
    SELECT 1 FROM location_tree m CROSS JOIN audience_terms t
    WHERE m.location_id = d.location_id AND t.owner_id = a.owner_id AND t.kind = 'location' AND t.value = m.ancestor_id))
  AND (NOT a.by_group OR EXISTS (
    SELECT 1 FROM group_members m CROSS JOIN audience_terms t
    WHERE m.display_id = d.id AND t.owner_id = a.owner_id AND t.kind = 'group' AND t.value = m.group_id))
  AND (NOT a.by_tag OR EXISTS (
    SELECT 1 FROM display_tags m CROSS JOIN audience_terms t
    WHERE m.display_id = d.id AND t.owner_id = a.owner_id AND t.kind = 'tag' AND t.value = m.tag));

-- What schedules, campaigns, takeovers and single displays ask of screens. `ends_at` repeats the end in `applies`.
CREATE TABLE claims (
  organization_id TEXT NOT NULL,
  owner_id TEXT NOT NULL,
  place BIGINT NOT NULL,
  kind TEXT NOT NULL,
  name TEXT NOT NULL,
  rank BIGINT NOT NULL,
  content_id TEXT NOT NULL,
  applies TEXT NOT NULL,
  ends_at BIGINT,
  is_drill BOOLEAN NOT NULL,
  is_reserve BOOLEAN NOT NULL,
  PRIMARY KEY (owner_id, place)
);
CREATE INDEX claims_by_content ON claims (content_id);

-- Casts and emergencies. `template_id` may name a template that has been deleted since.
CREATE TABLE takeovers (
  id TEXT PRIMARY KEY,
  organization_id TEXT NOT NULL REFERENCES organizations,
  kind TEXT NOT NULL,
  name TEXT NOT NULL,
  content_id TEXT NOT NULL,
  template_id TEXT,
  severity TEXT,
  drill BOOLEAN NOT NULL,
  started_at BIGINT NOT NULL,
  expires_at BIGINT,
  ended_at BIGINT
);
CREATE INDEX takeovers_listed ON takeovers (organization_id, id);

CREATE TABLE emergency_templates (
  id TEXT PRIMARY KEY,
  organization_id TEXT NOT NULL REFERENCES organizations,
  name TEXT NOT NULL,
  name_key TEXT NOT NULL,
  version BIGINT NOT NULL,
  severity TEXT NOT NULL,
  headline TEXT,
  body TEXT,
  graphic_id TEXT,
  color TEXT,
  content_id TEXT
);
CREATE INDEX emergency_templates_listed ON emergency_templates (organization_id, id);

-- Connection URLs. `on_trial_since` is set while the browser that opened one may still turn out to be a scanner;
-- the display then goes back to `previous_secret_hash`.
CREATE TABLE links (
  code_hash TEXT PRIMARY KEY,
  organization_id TEXT NOT NULL,
  display_id TEXT NOT NULL UNIQUE REFERENCES displays ON DELETE CASCADE,
  is_reusable BOOLEAN NOT NULL,
  is_used BOOLEAN NOT NULL DEFAULT FALSE,
  on_trial_since BIGINT,
  previous_secret_hash TEXT
);
CREATE INDEX links_by_previous ON links (previous_secret_hash);

-- Codes on screens that belong to no organization yet.
CREATE TABLE pairing_codes (
  code TEXT PRIMARY KEY,
  secret_hash TEXT NOT NULL,
  kind TEXT NOT NULL,
  expires_at BIGINT NOT NULL
);
CREATE INDEX pairing_codes_by_secret ON pairing_codes (secret_hash);

CREATE TABLE wrong_codes (
  account_id TEXT NOT NULL,
  at BIGINT NOT NULL
);
CREATE INDEX wrong_codes_by_account ON wrong_codes (account_id, at);

CREATE TABLE commands (
  id TEXT PRIMARY KEY,
  organization_id TEXT NOT NULL,
  display_id TEXT NOT NULL REFERENCES displays ON DELETE CASCADE,
  sending_id TEXT,
  kind TEXT NOT NULL,
  text TEXT,
  seconds BIGINT,
  created_at BIGINT NOT NULL,
  expires_at BIGINT NOT NULL,
  delivered_at BIGINT,
  ended_at BIGINT,
  cancelled BOOLEAN NOT NULL DEFAULT FALSE,
  error TEXT
);
CREATE INDEX commands_listed ON commands (organization_id, id);
CREATE INDEX commands_by_display ON commands (display_id, organization_id, id);
CREATE INDEX commands_by_sending ON commands (organization_id, sending_id, id);

-- A display's latest capture of each kind: `asked` or `routine`.
CREATE TABLE captures (
  organization_id TEXT NOT NULL,
  display_id TEXT NOT NULL REFERENCES displays ON DELETE CASCADE,
  kind TEXT NOT NULL,
  captured_at BIGINT NOT NULL,
  revision TEXT NOT NULL,
  content_id TEXT NOT NULL,
  version BIGINT NOT NULL,
  video_hidden BOOLEAN NOT NULL,
  page_hidden BOOLEAN NOT NULL,
  -- The display's revision when the capture arrived.
  program BIGINT NOT NULL,
  verdict TEXT,
  -- What a tap led to, and when, if the screen said so.
  visit TEXT,
  PRIMARY KEY (display_id, kind)
);
CREATE INDEX captures_unjudged ON captures (captured_at) WHERE verdict IS NULL;
CREATE INDEX displays_mismatched ON displays (mismatch_since) WHERE mismatch_since IS NOT NULL;

-- A time in which a display that had been online was not. `ended_at` is null while it lasts, and `clues` is
-- kept for as long. `evidence` is a list of sentences. `counted_ms`, its part in opening hours, is set as it ends.
CREATE TABLE outages (
  id TEXT PRIMARY KEY,
  organization_id TEXT NOT NULL,
  display_id TEXT NOT NULL REFERENCES displays ON DELETE CASCADE,
  began_at BIGINT NOT NULL,
  ended_at BIGINT,
  cause TEXT NOT NULL,
  evidence TEXT NOT NULL,
  clues TEXT,
  counted_ms BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX outages_by_display ON outages (display_id, began_at, id);
CREATE INDEX outages_open ON outages (organization_id, display_id) WHERE ended_at IS NULL;
CREATE INDEX outages_listed ON outages (organization_id, id);
CREATE INDEX outages_by_end ON outages (organization_id, ended_at, display_id, began_at, counted_ms);
CREATE INDEX outages_counted ON outages (display_id, ended_at, began_at, counted_ms) WHERE counted_ms > 0;
CREATE INDEX outages_long ON outages (organization_id, ended_at, display_id, began_at, counted_ms)
  WHERE ended_at - began_at > 86400000;

-- Each run of the server, with its last sign of life.
CREATE TABLE server_runs (
  number BIGINT PRIMARY KEY,
  started_at BIGINT NOT NULL,
  alive_at BIGINT NOT NULL
);

CREATE TABLE panel_states (
  id TEXT PRIMARY KEY,
  organization_id TEXT NOT NULL,
  display_id TEXT NOT NULL REFERENCES displays ON DELETE CASCADE,
  at BIGINT NOT NULL,
  off_by TEXT,
  panel TEXT
);
CREATE INDEX panel_states_by_display ON panel_states (display_id, id);

-- A display in one time zone, or with an empty `display_id`, all of an organization's there. It outlives the display.
CREATE TABLE play_sources (
  number BIGINT NOT NULL UNIQUE,
  organization_id TEXT NOT NULL,
  display_id TEXT NOT NULL,
  time_zone TEXT NOT NULL,
  name TEXT NOT NULL,
  newest_hour BIGINT NOT NULL,
  PRIMARY KEY (organization_id, display_id, time_zone)
) /* in key order */;

CREATE TABLE play_contents (
  number BIGINT PRIMARY KEY,
  organization_id TEXT NOT NULL,
  id TEXT NOT NULL,
  UNIQUE (organization_id, id)
);

-- Which source has played which content, and on which day in UTC it last did.
CREATE TABLE play_pairs (
  content BIGINT NOT NULL,
  source BIGINT NOT NULL,
  newest_day BIGINT NOT NULL,
  PRIMARY KEY (source, content)
) /* in key order */;

-- A `slot` is an hour, a local day or a block of days. A display's hour has a row for each of its tallies, with the
-- highest counts that were reported. All other rows are sums, and their `tally` is 0.
CREATE TABLE plays (
  slot BIGINT NOT NULL,
  source BIGINT NOT NULL,
  content BIGINT NOT NULL,
  tally BIGINT NOT NULL,
  plays BIGINT NOT NULL,
  shown_ms BIGINT NOT NULL,
  skips BIGINT NOT NULL,
  failures BIGINT NOT NULL,
  PRIMARY KEY (slot, source, content, tally)
) /* in key order */;

-- An alert outlives its subject, so that it closes like any other. `name_key` is its summary in lower case.
CREATE TABLE alerts (
  id TEXT PRIMARY KEY,
  organization_id TEXT NOT NULL REFERENCES organizations,
  kind TEXT NOT NULL,
  severity TEXT NOT NULL,
  subject_id TEXT NOT NULL,
  display_id TEXT,
  name TEXT NOT NULL,
  name_key TEXT NOT NULL,
  summary TEXT NOT NULL,
  began_at BIGINT NOT NULL,
  opened_at BIGINT NOT NULL,
  closed_at BIGINT,
  acknowledged_at BIGINT,
  acknowledged_by TEXT
);
CREATE INDEX alerts_listed ON alerts (organization_id, id);
CREATE INDEX alerts_open ON alerts (organization_id, id) WHERE closed_at IS NULL;
CREATE INDEX alerts_by_subject ON alerts (subject_id, kind, id);

-- A mute covers the alerts that match each of `kind`, `subject_id` and `location_id` that it has.
CREATE TABLE alert_mutes (
  id TEXT PRIMARY KEY,
  organization_id TEXT NOT NULL REFERENCES organizations,
  name TEXT NOT NULL,
  name_key TEXT NOT NULL,
  reason TEXT,
  kind TEXT,
  subject_id TEXT,
  location_id TEXT REFERENCES locations ON DELETE CASCADE,
  starts_at BIGINT NOT NULL,
  expires_at BIGINT NOT NULL
);
CREATE INDEX alert_mutes_listed ON alert_mutes (organization_id, id);

-- How many displays a campaign or group had at its fullest, and when.
CREATE TABLE peaks (
  owner_id TEXT PRIMARY KEY,
  organization_id TEXT NOT NULL,
  size BIGINT NOT NULL,
  at BIGINT NOT NULL
);

-- Webhooks, notification rules and MCP subscriptions. The server signs with `secret`, so it cannot be a hash.
CREATE TABLE receivers (
  id TEXT PRIMARY KEY,
  organization_id TEXT NOT NULL REFERENCES organizations,
  kind TEXT NOT NULL,
  name TEXT NOT NULL,
  name_key TEXT NOT NULL,
  version BIGINT NOT NULL DEFAULT 1,
  paused BOOLEAN NOT NULL DEFAULT FALSE,
  created_at BIGINT NOT NULL,
  url TEXT,
  origin TEXT,
  secret TEXT,
  old_secret TEXT,
  old_secret_until BIGINT,
  events TEXT NOT NULL DEFAULT '[]',
  -- A subscription's.
  display_id TEXT,
  credential_id TEXT REFERENCES credentials ON DELETE CASCADE,
  expires_at BIGINT,
  -- A notification rule's. Its audience is in `audiences` too.
  emails TEXT NOT NULL DEFAULT '[]',
  min_severity TEXT NOT NULL DEFAULT 'warning',
  audience TEXT,
  active_hours TEXT,
  time_zone TEXT,
  outside_hours TEXT NOT NULL DEFAULT 'hold'
);
CREATE INDEX receivers_listed ON receivers (organization_id, kind, id);
CREATE INDEX receivers_by_credential ON receivers (credential_id);

-- What a notification rule has noticed and not yet seen the end of: `waiting`, `told` or `dropped`.
CREATE TABLE notices (
  organization_id TEXT NOT NULL,
  rule_id TEXT NOT NULL REFERENCES receivers ON DELETE CASCADE,
  kind TEXT NOT NULL,
  subject_id TEXT NOT NULL,
  state TEXT NOT NULL,
  noticed_at BIGINT NOT NULL,
  PRIMARY KEY (rule_id, kind, subject_id)
);

-- Both the queue and the log. `due_at` is null once a delivery has ended, and `name_key` is the message's type.
CREATE TABLE deliveries (
  id TEXT PRIMARY KEY,
  organization_id TEXT NOT NULL,
  receiver_id TEXT NOT NULL REFERENCES receivers ON DELETE CASCADE,
  message_id TEXT NOT NULL,
  name_key TEXT NOT NULL,
  display_id TEXT,
  body TEXT NOT NULL,
  status TEXT NOT NULL,
  attempts BIGINT NOT NULL DEFAULT 0,
  created_at BIGINT NOT NULL,
  due_at BIGINT,
  last_attempt_at BIGINT,
  response_status BIGINT,
  error TEXT
);
CREATE INDEX deliveries_listed ON deliveries (organization_id, id);
CREATE INDEX deliveries_by_receiver ON deliveries (receiver_id, id);
CREATE INDEX deliveries_due ON deliveries (receiver_id, due_at, id) WHERE due_at IS NOT NULL;
