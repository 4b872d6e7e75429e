-- Fills a new server's database with 20,000 displays at 2,000 sites in 20 regions and five time zones. For 90 days,
-- each has played five of 200 contents 60 times an hour, and has had 20 outages. Its last day is there by the hour.
PRAGMA synchronous = OFF;
PRAGMA journal_mode = OFF;
BEGIN;
CREATE TEMP VIEW org AS SELECT id, unixepoch() * 1000 AS now, unixepoch() / 86400 AS today FROM organizations;
CREATE TEMP TABLE zones AS SELECT key AS number, value AS name
FROM json_each('["America/Chicago", "America/New_York", "America/Los_Angeles", "Europe/Berlin", "Asia/Tokyo"]');

INSERT INTO locations (id, organization_id, name, name_key, time_zone)
SELECT printf('loc_R%025d', value), org.id, 'Region ' || value, 'region ' || value, zones.name
FROM org, generate_series(0, 19), zones WHERE zones.number = value % 5;
INSERT INTO locations (id, organization_id, parent_id, name, name_key, opening_hours)
SELECT printf('loc_%026d', value), id, printf('loc_R%025d', value % 20), 'Site ' || value, 'site ' || value,
  printf('[{"from": "0%d:00", "to": "21:00"}]', 6 + value % 3)
FROM org, generate_series(0, 1999);
INSERT INTO location_tree SELECT organization_id, id, id, 0 FROM locations;
INSERT INTO location_tree SELECT organization_id, parent_id, id, 1 FROM locations WHERE parent_id IS NOT NULL;

INSERT INTO displays (id, organization_id, location_id, name, name_key, kind, connected_at, first_seen_at, last_seen_at,
  online_until, sent_at, report)
SELECT printf('dsp_%026d', value), id, printf('loc_%026d', value % 2000), 'TV ' || value, 'tv ' || value, 'native', 1, 1,
  now, now + 86400000, now, json_object('capabilities', json_object('adapter', printf('%.500c', 'x')))
FROM org, generate_series(1, 20000);
INSERT INTO display_tags SELECT id, printf('dsp_%026d', value), 'half' FROM org, generate_series(1, 20000, 2);
INSERT INTO outages (id, organization_id, display_id, began_at, ended_at, cause, evidence, counted_ms)
SELECT printf('out_%026d', value), id, printf('dsp_%026d', 1 + value % 20000), now - (400001 - value) * 19440 - 600000,
  now - (400001 - value) * 19440, 'network_lost', '["It ran throughout, and did not reach the server."]', 1 + value % 600000
FROM org, generate_series(1, 400000);

INSERT INTO play_contents SELECT value, id, printf('scn_%026d', value) FROM org, generate_series(1, 200);
INSERT INTO former_content SELECT id, organization_id, 'scene', 'Scene ' || number FROM play_contents;
INSERT INTO play_sources SELECT value, org.id, printf('dsp_%026d', value), zones.name, 'TV ' || value, now / 3600000
FROM org, generate_series(1, 20000), zones WHERE zones.number = value % 5;
INSERT INTO play_sources SELECT 20001 + number, id, '', name, '', now / 3600000 FROM org, zones;
INSERT INTO play_pairs SELECT 1 + s.value / 5 % 40 * 5 + c.value, s.value, today
FROM org, generate_series(1, 20000) s, generate_series(0, 4) c;
CREATE TEMP TABLE pairs AS SELECT source, content, 1 AS displays FROM play_pairs
UNION ALL SELECT 20001 + source % 5, content, count(*) FROM play_pairs GROUP BY 1, 2;

CREATE TEMP TABLE slots AS
SELECT now / 3600000 - value AS slot, 1 AS hours FROM org, generate_series(0, 23)
UNION ALL SELECT (key + 1) * 10000000 + (today - ago.value) / size.value, 24 * count(*)
FROM org, json_each('[1, 4, 16]') size, generate_series(0, 89) ago GROUP BY 1 ORDER BY 1;
INSERT INTO plays SELECT slot, source, content, 0, 60 * hours * displays, 720000 * hours * displays, 0, 0
FROM slots CROSS JOIN pairs;
COMMIT;
