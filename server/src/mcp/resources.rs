//! Resources: addresses under `placard://`, each a door onto an operation that reads.

use rmcp::{
    ErrorData,
    model::{Resource, ResourceContents, ResourceTemplate},
};
use serde_json::{Map, Value, json};
use url::form_urlencoded;

use super::{exchange::Exchange, results};
use crate::error::{Error, Kind};

const SCHEME: &str = "placard://";
const JSON: &str = "application/json";

struct Address {
    /// With a `{field}` of the operation's input in it, it is a template.
    path: &'static str,
    title: &'static str,
    description: &'static str,
    operation: &'static str,
    /// Input that is always given.
    filter: Option<(&'static str, &'static str)>,
    /// The fields of the result that are kept. Empty, all are.
    fields: &'static [&'static str],
}

const ADDRESSES: &[Address] = &[
    at("displays", "Displays", "list_displays", "Each display with its status, location and default content."),
    at("locations", "Locations", "list_locations", "The places that displays stand in, with their time zones."),
    at("groups", "Display groups", "list_groups", "The groups of displays that a target can name."),
    at("scenes", "Scenes", "list_scenes", "Each scene with its draft and its published version."),
    at("media", "Media", "list_media", "Pictures, videos, documents, sounds and fonts."),
    at("data-sources", "Data sources", "list_data_sources", "What scenes can bind to, and whether each is fresh."),
    at("playlists", "Playlists", "list_playlists", "Each playlist with its items."),
    at("schedules", "Schedules", "list_schedules", "What plays at which times."),
    at("emergency-templates", "Emergency templates", "list_emergency_templates", "What trigger_emergency can show."),
    Address {
        filter: Some(("status", "open")),
        ..at("alerts/open", "Open alerts", "list_alerts", "What is wrong now, and since when.")
    },
    Address {
        filter: Some(("status", "pending")),
        ..at("reviews/pending", "Pending reviews", "list_reviews", "Your proposals that wait for a person.")
    },
    at(
        "displays/{displayId}/explanation",
        "What a display shows, and why",
        "explain_display",
        "The content that is due on a display now, the level that wins, and until when.",
    ),
    at("playlists/{playlistId}", "A playlist", "get_playlist", "Its items, their lengths, and which of them play now."),
    Address {
        fields: &["id", "name", "kind", "uses"],
        ..at("media/{mediaId}/usage", "Where a media item is used", "get_media", "All that refers to a media item.")
    },
];

const fn at(path: &'static str, title: &'static str, operation: &'static str, description: &'static str) -> Address {
    Address { path, title, description, operation, filter: None, fields: &[] }
}

impl Address {
    fn uri(&self) -> String {
        format!("{SCHEME}{}", self.path)
    }

    fn name(&self) -> String {
        self.path.replace(['{', '}'], "").replace('/', "-")
    }

    fn is_template(&self) -> bool {
        self.path.contains('{')
    }

    /// The operation's input, if this is the address of `path`.
    fn input(&self, path: &str) -> Option<Map<String, Value>> {
        let (own, given) = (self.path.split('/'), path.split('/'));
        let mut input: Map<_, _> = self.filter.iter().map(|&(field, value)| (field.into(), value.into())).collect();
        for (own, given) in own.clone().zip(given.clone()) {
            match own.strip_prefix('{').and_then(|own| own.strip_suffix('}')) {
                Some(field) => drop(input.insert(field.into(), given.into())),
                None if own == given => {}
                None => return None,
            }
        }
        (own.count() == given.count()).then_some(input)
    }
}

fn permitted(exchange: &Exchange) -> impl Iterator<Item = &'static Address> {
    let is_permitted = |operation| exchange.find(operation).is_some_and(|it| exchange.caller.permit(&it.spec).is_ok());
    ADDRESSES.iter().filter(move |address| is_permitted(address.operation))
}

pub fn list(exchange: &Exchange) -> Vec<Resource> {
    let listed = |address: &Address| {
        let resource = Resource::new(address.uri(), address.name()).with_title(address.title);
        resource.with_description(address.description).with_mime_type(JSON)
    };
    permitted(exchange).filter(|address| !address.is_template()).map(listed).collect()
}

pub fn templates(exchange: &Exchange) -> Vec<ResourceTemplate> {
    let listed = |address: &Address| {
        let template = ResourceTemplate::new(address.uri(), address.name()).with_title(address.title);
        template.with_description(address.description).with_mime_type(JSON)
    };
    permitted(exchange).filter(|address| address.is_template()).map(listed).collect()
}

/// A list holds as many rows as a tool result may, and names the rest by `nextUri`.
pub async fn read(exchange: &Exchange, uri: &str) -> Result<ResourceContents, ErrorData> {
    let refused = |error| refusal(error, exchange, uri);
    let (base, query) = uri.split_once('?').unwrap_or((uri, ""));
    let find = |path| ADDRESSES.iter().find_map(|address| Some((address, address.input(path)?)));
    let unknown = || refused(Kind::NotFound.because("There is no such resource.", "resources/list names them."));
    let (address, mut input) = base.strip_prefix(SCHEME).and_then(find).ok_or_else(unknown)?;
    if !address.is_template() {
        input.insert("limit".into(), 1000.into());
    }
    for (field, value) in form_urlencoded::parse(query.as_bytes()) {
        if field != "cursor" {
            let hint = "To search or filter, call the tool or operation that lists them.";
            return Err(refused(Kind::InvalidInput.because("A resource takes only `cursor`.", hint)));
        }
        input.insert(field.into(), value.into());
    }
    let mut result = exchange.read(address.operation, input).await.map_err(refused)?;
    if let Some(fields) = result.as_object_mut().filter(|_| !address.fields.is_empty()) {
        fields.retain(|field, _| address.fields.contains(&field.as_str()));
    }
    let mut result = results::within(result, exchange.max_result_bytes().saturating_sub(uri.len() + 100));
    if let Some(cursor) = result["nextCursor"].as_str() {
        let query = form_urlencoded::Serializer::new(String::new()).append_pair("cursor", cursor).finish();
        result["nextUri"] = format!("{base}?{query}").into();
    }
    Ok(ResourceContents::text(result.to_string(), uri).with_mime_type(JSON))
}

/// A JSON-RPC error whose data is what a tool's failure would be.
fn refusal(error: Error, exchange: &Exchange, uri: &str) -> ErrorData {
    let (kind, message) = (error.kind, format!("{} {}", error.message, error.hint));
    let mut data = results::failure(error, &exchange.id);
    data["uri"] = json!(uri);
    match kind {
        Kind::NotFound => ErrorData::resource_not_found(message, Some(data)),
        Kind::InvalidInput => ErrorData::invalid_params(message, Some(data)),
        Kind::PermissionDenied | Kind::InsufficientScope => ErrorData::invalid_request(message, Some(data)),
        _ => ErrorData::internal_error(message, Some(data)),
    }
}
