//! The operation table as OpenAPI tells it, with an input for each operation, so that a test can walk all of it.

use reqwest::Method;
use serde_json::{Map, Value, json};

use crate::{
    api::{Api, Reply, text},
    app::TestApp,
    people::Person,
    samples::{self, RED},
    screen::Screen,
};

pub struct Operation {
    pub name: String,
    pub method: Method,
    path: String,
    pub described: Value,
}

/// One object of each kind, and a value that works for each field that an operation requires. One called
/// `operation.field` is for that operation alone.
pub struct World(pub Map<String, Value>);

/// The fields that name an object.
pub const REFERENCES: &[&str] = &[
    "sceneId",
    "contentId",
    "mediaId",
    "dataSourceId",
    "displayId",
    "target",
    "locationId",
    "parentId",
    "groupId",
    "wallId",
    "displayIds",
    "add",
    "places",
    "keyId",
    "connectedAppId",
    "accountId",
    "invitationId",
    "playlistId",
    "takeoverId",
    "templateId",
    "playlists",
    "append",
    "scheduleId",
    "schedules",
    "entries",
    "defaultContentId",
    "campaignId",
    "muteId",
    "webhookId",
    "ruleId",
    "commandId",
    "audience",
    "items",
    "from",
    "deletedId",
    "reviewId",
];

impl World {
    /// A server that may fetch a world's `url`, which is one of its own, and that lets a world be made for each operation.
    pub async fn server() -> TestApp {
        let rates = ["--credential-rate", "100000", "--organization-rate", "100000"];
        TestApp::with(&[&["--allow-fetch", "127.0.0.1/32"], &rates[..]].concat()).await
    }

    /// Every object is called `name`.
    pub async fn new(owner: &Api, name: &str) -> Self {
        let media = owner.media(name, samples::png(8, 8, RED)).await;
        let folder = format!("Folder of {media}");
        owner.patch(&format!("/v1/media/{media}"), json!({ "folder": folder })).await.ok();
        let location = owner.post("/v1/locations", json!({ "name": name })).await.id();
        let display = owner.post("/v1/web-displays", json!({ "name": name, "locationId": location })).await.id();
        let scene = owner.scene(name, samples::plain("red")).await;
        owner.repaint(&scene, "blue", 1).await.ok();
        let items = json!([{ "contentId": scene }]);
        let entries = json!([{ "contentId": scene, "rule": { "days": ["mon"] } }]);
        let (schedule, audience) = (json!({ "name": name, "entries": entries }), json!({ "locationIds": [location] }));
        let campaign = json!({ "name": name, "contentId": scene, "audience": audience });
        let deleted = owner.post("/v1/web-displays", json!({ "name": name, "locationId": location })).await.id();
        owner.delete(&format!("/v1/displays/{deleted}")).await.ok();
        let programs = json!({
            "playlists": [{ "name": "New", "items": items }],
            "append": items,
            "scheduleId": owner.post("/v1/schedules", schedule).await.id(),
            "schedules": [{ "name": "New", "entries": entries }],
            "entries": entries,
            "defaultContentId": scene,
            "campaignId": owner.post("/v1/campaigns", campaign).await.id(),
            "audience": audience,
            "parts": ["default"],
            "dataSourceId": owner.post("/v1/data-sources", json!({ "name": name })).await.id(),
            "values": { "latte": "3.50" },
            "appId": "date",
            "starterId": "welcome-lobby",
            "deletedId": deleted,
        });
        let (empty, wall) = (
            json!({ "name": name, "parentId": location }),
            json!({ "name": name, "columns": 2, "rows": 1, "places": [] }),
        );
        let places = json!({
            "delete_location.locationId": owner.post("/v1/locations", empty).await.id(),
            "locations": [{ "externalId": location, "name": "New" }],
            "groupId": owner.post("/v1/groups", json!({ "name": name })).await.id(),
            "commandId": owner.post("/v1/commands", json!({ "displayId": display, "command": "refresh" })).await.ok()["commandIds"][0],
            "displayIds": [display],
            "add": [display],
            "wallId": owner.post("/v1/walls", wall).await.id(),
            "columns": 1,
            "rows": 1,
            "places": [{ "displayId": display, "column": 1, "row": 1 }],
        });
        let invitation = json!({ "email": format!("{}@example.org", rand::random::<u64>()), "role": "viewer" });
        let people = json!({
            "accountId": Person::join_as(owner, "editor", name).await.account,
            "invitationId": owner.post("/v1/invitations", invitation).await.id(),
            "email": "new@example.org",
            "role": "viewer",
        });
        let paused = json!({ "name": name, "url": format!("{}/healthz", owner.url), "paused": true });
        // An organization may have fewer receivers than there are operations, so its worlds share them.
        let receiver = async |path: &str| match owner.get(path).await.ok()["items"][0]["id"].as_str() {
            Some(id) => id.to_owned(),
            None => owner.post(path, paused.clone()).await.id(),
        };
        // No browser is started for a page on the screens' own network.
        let link = json!({ "name": name, "url": owner.url, "onScreenNetwork": true });
        let link = owner.post("/v1/web-links", link).await.id();
        let links =
            json!({ "update_web_link.mediaId": link, "refresh_web_link.mediaId": link, "onScreenNetwork": true });
        let fields = json!({
            "sceneId": scene,
            "contentId": scene,
            "mediaId": media,
            "fileVersion": 1,
            "from": folder,
            "to": "Moved",
            "url": format!("{}/healthz", owner.url),
            "playlistId": owner.post("/v1/playlists", json!({ "name": name, "items": items })).await.id(),
            "items": items,
            "takeoverId": owner.post("/v1/quick-posts", json!({ "displayId": display, "headline": name })).await.id(),
            "templateId": owner.post("/v1/emergency-templates", json!({ "name": name })).await.id(),
            "headline": "New",
            "muteId": owner.post("/v1/alert-mutes", json!({ "displayId": display })).await.id(),
            "webhookId": receiver("/v1/webhooks").await,
            "ruleId": receiver("/v1/notification-rules").await,
            "displayId": display,
            "target": { "displayId": display },
            "locationId": location,
            "parentId": location,
            "connectedAppId": owner.post("/v1/service-clients", json!({ "name": name, "level": "read" })).await.id(),
            "keyId": owner.post("/v1/keys", json!({ "name": name, "level": "read" })).await.id(),
            "code": Screen::native(owner).code().await,
            "name": "New",
            "document": samples::plain("green"),
            "version": 1,
            "expectedVersion": 2,
            "widgetType": "text",
            "command": "refresh",
            "level": "read",
        });
        // Last, so that they are up to date.
        let replacement = owner.new_key("propose", None).await.request(Method::PUT, &format!("/v1/media/{media}/file"));
        let own = held_proposal(owner, owner).await;
        let reviews = json!({
            "reviewId": Reply::to(replacement.body(samples::png(8, 8, samples::BLUE))).await.pending(),
            "get_review.reviewId": own,
            "withdraw_review.reviewId": own,
            "reason": "Not now",
        });
        Self(
            [fields, links, reviews, people, places, programs]
                .iter()
                .flat_map(|fields| fields.as_object().unwrap().clone())
                .collect(),
        )
    }
}

/// The id of a review that a key with the manage level has made, over MCP while the organization held assistants.
pub async fn held_proposal(owner: &Api, proposer: &Api) -> String {
    owner.post("/v1/holds", json!({})).await.ok();
    let review = proposer.confirm("create_location", json!({ "name": "Proposed" })).await.pending();
    owner.post("/v1/holds/lift", json!({})).await.ok();
    review
}

pub async fn operations(api: &Api) -> Vec<Operation> {
    let (description, mut all) = (api.get("/v1/openapi.json").await.ok(), Vec::new());
    for (path, methods) in description["paths"].as_object().unwrap() {
        for (method, described) in methods.as_object().unwrap() {
            let (name, method) = (text(&described["operationId"]).into(), method.to_uppercase().parse().unwrap());
            all.push(Operation { name, method, path: path.clone(), described: described.clone() });
        }
    }
    assert!(all.len() >= 30, "the table has only {} operations", all.len());
    all
}

impl Operation {
    fn parameters(&self) -> &[Value] {
        self.described["parameters"].as_array().unwrap()
    }

    fn body_schema(&self) -> &Value {
        &self.described["requestBody"]["content"]["application/json"]["schema"]
    }

    pub fn is_change(&self) -> bool {
        self.takes("dryRun")
    }

    pub fn takes(&self, field: &str) -> bool {
        self.body_schema()["properties"].get(field).is_some()
            || self.parameters().iter().any(|parameter| parameter["name"] == field)
    }

    /// The least input with which it works.
    pub fn input(&self, world: &World) -> Map<String, Value> {
        let parameters = self.parameters().iter().filter(|parameter| parameter["required"] == true);
        let in_body = self.body_schema()["required"].as_array().into_iter().flatten();
        let required = parameters.map(|parameter| &parameter["name"]).chain(in_body).map(text);
        let one_of_two = match &*self.name {
            "render_scene" => Some("sceneId"),
            "create_scene" => Some("document"),
            "get_calendar" => Some("target"),
            "acknowledge_alerts" | "mute_alerts" => Some("displayId"),
            "create_web_link" => Some("onScreenNetwork"),
            "create_notification_rule" => Some("url"),
            _ => None,
        };
        let sample = |field: &str| {
            let value = world.0.get(&format!("{}.{field}", self.name)).or(world.0.get(field));
            let value = value.unwrap_or_else(|| panic!("give `World` a `{field}` for {}", self.name));
            (field.to_owned(), value.clone())
        };
        required.chain(one_of_two).map(sample).collect()
    }

    /// Calls it over REST, with each field in its place.
    pub async fn call(&self, api: &Api, mut input: Map<String, Value>) -> Reply {
        let (mut path, mut query) = (self.path.clone(), Vec::new());
        for parameter in self.parameters() {
            let name = text(&parameter["name"]);
            let Some(value) = input.shift_remove(name) else { continue };
            let value = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
            if parameter["in"] == "path" {
                path = path.replace(&format!("{{{name}}}"), &value);
            } else {
                query.push((name, value));
            }
        }
        let request = api.request(self.method.clone(), &path).query(&query);
        let takes_file = self.described["requestBody"]["content"].get("application/octet-stream").is_some();
        Reply::to(match () {
            () if takes_file && self.path.contains("/data-") => request.body("Item,Price\nLatte,3.50\n"),
            () if takes_file => request.body(samples::png(9, 9, rand::random())),
            () if input.is_empty() => request,
            () => request.json(&input),
        })
        .await
    }

    /// Calls it, as a preview if it writes.
    pub async fn try_out(&self, api: &Api, mut input: Map<String, Value>) -> Reply {
        input.extend(self.is_change().then(|| ("dryRun".into(), true.into())));
        self.call(api, input).await
    }
}

/// Whether an operation did its work. A display with no screenshot has no picture to answer with.
pub fn has_worked(reply: &Reply) -> bool {
    reply.status == 200 || (reply.status == 404 && reply.json()["result"]["status"] == "no_screenshot")
}
