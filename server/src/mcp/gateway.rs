//! Three tools that reach the operations that have no tool of their own, so that the tool list stays one short page.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{exchange::Exchange, tools};
use crate::{
    error::{Error, Kind, Result},
    operation::{Area, Class, Entry, Input, Level, Outcome, Paging, Permission, Spec, parse},
};

const LIST: &str = "list_api_operations";
pub const READ: &str = "api_read";
pub const WRITE: &str = "api_write";

/// How many schemas a search answers, unless it says otherwise. More would mostly fill the assistant's context.
const BEST_MATCHES: usize = 5;

/// Finds the operations that have no tool of their own, each with its input schema: for campaigns, groups, video
/// walls, schedules, changing a display or a media item, and more. Search with a word or two, such as "campaign" or
/// "update display", for the five best. Next, call one with api_read or api_write, as its `tool` says.
#[derive(Deserialize, JsonSchema)]
struct List {
    #[serde(flatten)]
    paging: Paging,
}

/// Runs an operation that only reads and has no tool of its own. Find its name and input with list_api_operations.
#[derive(Deserialize, JsonSchema)]
struct Read {
    #[serde(flatten)]
    call: Indirect,
}

/// Runs an operation that writes and has no tool of its own. Find its name and input with list_api_operations. It
/// reaches no deletion but delete_web_display, and no accounts, keys, approvals or settings.
#[derive(Deserialize, JsonSchema)]
struct Write {
    #[serde(flatten)]
    call: Indirect,
}

#[derive(Deserialize, JsonSchema)]
struct Indirect {
    /// The operation's name, as list_api_operations gives it.
    #[schemars(length(min = 1, max = 100))]
    operation: String,
    /// The operation's fields, as its `inputSchema` describes them.
    #[serde(default)]
    input: Map<String, Value>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Described<'a> {
    name: &'static str,
    title: &'static str,
    description: &'a str,
    tool: &'static str,
    area: Option<&'static str>,
    level: Level,
    input_schema: Map<String, Value>,
}

pub struct Gateway {
    list: Input,
    read: Input,
    write: Input,
}

impl Gateway {
    pub fn new() -> Self {
        Self { list: Input::of::<List>(), read: Input::of::<Read>(), write: Input::of::<Write>() }
    }

    /// The three tools with their schemas. They have no route, and no permission but that of what they call.
    pub fn tools(&self) -> [(Spec, &Value); 3] {
        let spec = |class, name, title| Spec::new(class, name, title, "", None);
        [
            (spec(Class::Read, LIST, "Find further operations"), &self.list.schema),
            (spec(Class::Read, READ, "Read with a further operation"), &self.read.schema),
            (
                spec(Class::Act, WRITE, "Write with a further operation").destructive().reaching_outside(),
                &self.write.schema,
            ),
        ]
    }

    pub fn tool_for(entry: &Entry) -> &'static str {
        if entry.is_change() { WRITE } else { READ }
    }

    /// The outcome of a call, if `tool` is one of the three.
    pub async fn call(&self, exchange: &Exchange, tool: &str, input: Map<String, Value>) -> Option<Result<Outcome>> {
        Some(match tool {
            LIST => self.list(exchange, input).map(|result| Outcome::Answered { result, image: None }),
            READ => self.read(exchange, input).await,
            WRITE => self.write(exchange, input).await,
            _ => return None,
        })
    }

    fn list(&self, exchange: &Exchange, mut arguments: Map<String, Value>) -> Result<Value> {
        if arguments.get("query").and_then(Value::as_str).is_some_and(|query| !query.trim().is_empty()) {
            arguments.entry("limit").or_insert(BEST_MATCHES.into());
        }
        let List { paging } = parse(self.list.check(arguments)?)?;
        let query = paging.query.as_deref().unwrap_or_default().to_lowercase();
        let words: Vec<_> =
            query.split(|letter: char| !letter.is_alphanumeric()).filter(|word| word.len() > 1).collect();
        let offered = exchange.pipeline.table.iter().filter(|Entry { spec, .. }| {
            // A tool is described in the tool list, and turns up here only when it is asked for by name.
            spec.is_for_assistants() && spec.level() <= exchange.caller.level && (!spec.is_tool || spec.name == query)
        });
        let mut ranked: Vec<_> = offered.map(|entry| (likeness(entry, &query, &words), entry)).collect();
        ranked.retain(|(likeness, _)| *likeness > 0 || words.is_empty());
        ranked.sort_by_key(|(likeness, _)| std::cmp::Reverse(*likeness));
        let names: Vec<_> = ranked.iter().map(|(_, entry)| entry.spec.name).collect();
        let all = ranked.into_iter().map(|(_, entry)| describe(entry)).collect();
        let mut page = serde_json::to_value(paging.page_of(all, |operation| operation.name)?)?;
        // Schemas are long, so a page holds few. This tells at once what else there is.
        page["names"] = names.into();
        Ok(page)
    }

    async fn read(&self, exchange: &Exchange, arguments: Map<String, Value>) -> Result<Outcome> {
        let Read { call } = parse(self.read.check(unquoted(arguments))?)?;
        exchange.run(find(exchange, &call.operation, READ)?, call.input).await
    }

    async fn write(&self, exchange: &Exchange, mut arguments: Map<String, Value>) -> Result<Outcome> {
        let taken = tools::write_fields().into_iter().filter_map(|(name, _)| arguments.shift_remove_entry(name));
        let common: Vec<_> = taken.filter(|(_, value)| !value.is_null()).collect();
        let Write { mut call } = parse(self.write.check(unquoted(arguments))?)?;
        call.input.extend(common);
        exchange.run(find(exchange, &call.operation, WRITE)?, call.input).await
    }
}

/// Models often send an object whose schema names no fields as a string of JSON.
fn unquoted(mut arguments: Map<String, Value>) -> Map<String, Value> {
    if let Some(input) = arguments.get_mut("input")
        && let Some(Ok(fields)) = input.as_str().map(serde_json::from_str)
    {
        *input = Value::Object(fields);
    }
    arguments
}

fn find<'a>(exchange: &'a Exchange, name: &str, tool: &str) -> Result<&'a Entry> {
    let Some(entry) = exchange.find(name) else {
        let hint = match exchange.pipeline.find(name) {
            Some(Entry { spec, .. }) if spec.takes_file => {
                "MCP carries no files. Use import_media or create_upload_url."
            }
            Some(Entry { spec, .. }) if spec.answers_file => {
                "MCP carries no files. A person can download it over REST."
            }
            Some(_) => "It is kept for people. Ask one to do it.",
            None => "Find the right name with list_api_operations.",
        };
        let message = format!("There is no operation {name} for assistants.");
        return Err(Kind::NotFound.because(message, hint).with("field", "/operation"));
    };
    let right = Gateway::tool_for(entry);
    if right != tool {
        let message = format!("{name} {}.", if entry.is_change() { "writes" } else { "only reads" });
        return Err(Error::invalid("operation", message, format!("Call it with {right}.")));
    }
    Ok(entry)
}

/// How well an operation answers a search. A word counts for more in its name than in its description.
fn likeness(entry: &Entry, query: &str, words: &[&str]) -> usize {
    let name = format!("{} {}", entry.spec.name, entry.spec.title).to_lowercase();
    let description = entry.description().to_lowercase();
    let weight = |word: &&str| {
        let singular = word.strip_suffix('s').unwrap_or(word);
        10 * usize::from(name.contains(singular)) + usize::from(description.contains(singular))
    };
    if entry.spec.name == query { usize::MAX } else { words.iter().map(weight).sum() }
}

fn describe(entry: &Entry) -> Described<'_> {
    let mut input_schema = entry.input_schema().as_object().cloned().unwrap_or_default();
    input_schema.shift_remove("description");
    Described {
        name: entry.spec.name,
        title: entry.spec.title,
        description: entry.description(),
        tool: Gateway::tool_for(entry),
        area: entry.spec.permission.and_then(Permission::area).map(Area::title),
        level: entry.spec.level(),
        input_schema,
    }
}
