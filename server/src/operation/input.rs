//! From JSON to an operation's input, with every fault named at once.

use std::{fmt, ops::Deref};

use placard_scene::Structure;
use schemars::{JsonSchema, generate::SchemaSettings};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Map, Value, json};

use crate::{
    db::{Cell, Param},
    error::{Error, Kind, Result},
};

/// Marks a field in a schema whose contents the operation checks itself, as it does a scene document's.
pub const CHECKED_LATER: &str = "x-checked-later";

/// What an operation accepts.
pub struct Input {
    /// Self-contained, and plain enough for every MCP client.
    pub schema: Value,
    /// The same without the insides of what is checked later.
    checked: Value,
    structure: Structure,
}

impl Input {
    pub fn of<T: JsonSchema>() -> Self {
        Self::new::<T>(false)
    }

    /// The same, with the note that every write takes for its reviewer.
    pub fn of_change<T: JsonSchema>() -> Self {
        Self::new::<T>(true)
    }

    fn new<T: JsonSchema>(is_change: bool) -> Self {
        let derived = placard_scene::schema::of::<T>();
        let mut schema = json!({ "type": "object", "properties": {}, "additionalProperties": false });
        for key in ["description", "properties", "required"] {
            if let Some(value) = derived.get(key) {
                schema[key] = value.clone();
            }
        }
        if is_change {
            schema["properties"][super::proposal::NOTE] = super::proposal::note_schema();
        }
        let mut checked = schema.clone();
        for (name, field) in schema["properties"].as_object_mut().into_iter().flatten() {
            if field.as_object_mut().and_then(|field| field.shift_remove(CHECKED_LATER)).is_some() {
                checked["properties"][name] = json!({ "type": "object", "description": field["description"] });
            }
        }
        Self { schema, structure: Structure::new(checked.clone()), checked }
    }

    /// The input in its one spelling, if it fits the schema.
    pub fn check(&self, mut fields: Map<String, Value>) -> Result<Value> {
        fields.retain(|_, value| !value.is_null());
        // `displayId` and its kin may stand beside the other fields, rather than in a `target`.
        let target_fields = self.schema["properties"]["target"]["properties"].as_object();
        for name in target_fields.into_iter().flat_map(Map::keys) {
            if let Some(value) = fields.shift_remove(name)
                && let Value::Object(target) = fields.entry("target").or_insert_with(|| json!({}))
            {
                target.insert(name.clone(), value);
            }
        }
        tidy(&mut fields, &self.checked);
        let input = Value::Object(fields);
        let mut faults = self.structure.faults(&input);
        faults.truncate(20);
        let Some(first) = faults.first() else { return Ok(input) };
        let message = faults.iter().map(|fault| fault.message.as_str()).collect::<Vec<_>>().join(" ");
        Err(Kind::InvalidInput.because(message, &first.hint).with("field", &first.pointer).with("faults", &faults))
    }
}

/// Drops nulls and quotes numbers that stand for text, at any depth. A room's name, a store number or a
/// pairing code may be all digits, and then often comes without its quotes.
fn tidy(fields: &mut Map<String, Value>, schema: &Value) {
    fields.retain(|_, value| !value.is_null());
    for (name, value) in fields {
        let field = &schema["properties"][name];
        if value.is_number() && field["type"] == "string" {
            *value = value.to_string().into();
        }
        if let Some(inner) = value.as_object_mut().filter(|_| field.get("properties").is_some()) {
            tidy(inner, field);
        }
        let rows = value.as_array_mut().into_iter().flatten().filter_map(Value::as_object_mut);
        rows.for_each(|row| tidy(row, &field["items"]));
    }
}

/// Reads a checked input. What a schema cannot say, such as how a time is spelt, can still be wrong.
pub fn parse<T: DeserializeOwned + JsonSchema>(input: Value) -> Result<T> {
    serde_path_to_error::deserialize(input).map_err(|error| {
        // The path to a field of a flattened struct is lost.
        if error.path().iter().len() == 0 {
            let message = format!("One of the fields cannot be used: {}.", error.inner());
            return Kind::InvalidInput.because(message, "Mend that field, and call again.");
        }
        let field = error.path().to_string();
        let message = format!("`{field}` cannot be used: {}.", error.inner());
        let field = field.replace(['.', '['], "/").replace(']', "");
        Error::invalid(&field, message, remedy::<T>(&field))
    })
}

/// How to mend the field at this path. The parser of times says what it missed, and not what it wants.
fn remedy<T: JsonSchema>(path: &str) -> &'static str {
    // The published schema has no formats.
    let settings = SchemaSettings::default().with(|settings| settings.inline_subschemas = true);
    let schema = settings.into_generator().into_root_schema_for::<T>().to_value();
    let field = path.split('/').fold(&schema, |outer, step| outer.get("items").unwrap_or(&outer["properties"][step]));
    if field["format"] == "date-time" {
        "Give a date, a time and its offset from UTC, such as \"2030-05-01T09:00:00+02:00\"."
    } else {
        "Mend that field, and call again."
    }
}

/// What people call an object: one line, with no space around it.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(!try_from)]
pub struct Name(#[schemars(length(max = 200), pattern(r"\S"))] String);

impl Name {
    /// What was typed into a form or a command, where no schema has checked it.
    pub fn typed(text: &str) -> Result<Self> {
        let name = Self::try_from(text.to_owned()).ok().filter(|name| name.chars().count() <= 200);
        name.ok_or_else(|| Kind::InvalidInput.because("A name has 1 to 200 characters.", "Give one."))
    }

    /// The form that is searched and compared.
    pub fn key(&self) -> String {
        self.0.to_lowercase()
    }
}

impl TryFrom<String> for Name {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let name = text.replace(char::is_control, " ").trim().to_owned();
        if name.is_empty() { Err("it is blank") } else { Ok(Self(name)) }
    }
}

impl Deref for Name {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self)
    }
}

impl Param for Name {
    fn cell(&self) -> Cell<'_> {
        self.0.cell()
    }
}
