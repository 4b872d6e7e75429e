//! Key-value data, which a till or any other program sets.

use placard_scene::data::Data;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::{
    NOUN, Source, SourceKind,
    formats::{Reading, past_limit},
    origin::Origin,
    store::{self, Settings},
};
use crate::{
    error::{Error, Result},
    id::DataSourceId,
    operation::{Change, Class, Context, Level, Permission, Spec},
    settings::Limits,
};

/// How many of the names that were set a summary gives.
const TOLD: usize = 5;

/// Some values after a patch.
pub fn merged(mut values: Map<String, Value>, patch: Map<String, Value>, limits: &Limits) -> Result<Reading> {
    merge(&mut values, patch);
    if serde_json::to_vec(&values)?.len() as u64 > limits.max_data_bytes {
        return Err(past_limit("The data", limits.max_data_bytes, "bytes"));
    }
    Ok(Reading { kind: SourceKind::Values, data: Data::Json(values.into()), notes: Vec::new() })
}

/// As RFC 7396 has it.
fn merge(values: &mut Map<String, Value>, patch: Map<String, Value>) {
    for (name, value) in patch {
        match value {
            Value::Null => drop(values.shift_remove(&name)),
            Value::Object(inner) => {
                let own = values.entry(name).or_insert(Value::Null);
                let mut fields = if let Value::Object(fields) = own.take() { fields } else { Map::new() };
                merge(&mut fields, inner);
                *own = fields.into();
            }
            _ => drop(values.insert(name, value)),
        }
    }
}

/// Sets values of a key-value source, all or none. Every screen that shows them changes at once.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SetDataValues {
    /// The source's id or key.
    data_source_id: DataSourceId,
    /// Such as {"latte": "3.50"}. Objects are merged, null removes a value, and all others stay.
    values: Map<String, Value>,
    /// Removes the values that are not given.
    #[serde(default)]
    replace: bool,
    /// Its version as you saw it. If it has changed since, nothing is written.
    expected_version: Option<u32>,
}

impl Change for SetDataValues {
    const SPEC: Spec = Spec::new(
        Class::Act,
        "set_data_values",
        "Set key-value data",
        "PATCH /v1/data-sources/{dataSourceId}/values",
        Some(Permission::DataUpdate),
    )
    .destructive();
    type Output = Source;

    fn run(self, cx: &mut Context) -> Result<Source> {
        let settings = Settings::get(cx.tx, &self.data_source_id, self.expected_version)?;
        let Settings { id, name, origin, .. } = &settings;
        if *origin != Origin::Values {
            let message = format!("The values of \"{name}\" come {}.", origin.in_words());
            return Err(Error::invalid(
                "dataSourceId",
                message,
                "Change them there, or create a source of key-value data.",
            ));
        }
        let values = match store::values(cx.tx, &settings.key)?.as_deref() {
            Some(Data::Json(Value::Object(values))) if !self.replace => values.clone(),
            _ => Map::new(),
        };
        let short = |name: &String| format!("\"{}\"", &name[..name.floor_char_boundary(60)]);
        let mut names: Vec<_> = self.values.keys().take(TOLD).map(short).collect();
        names.extend((self.values.len() > TOLD).then(|| format!("and {} more", self.values.len() - TOLD)));
        let set = if names.is_empty() { "nothing".into() } else { names.join(", ") };
        let rest = if self.replace { ", and remove all else" } else { "" };
        cx.describe(format!("Set {set} in the data source \"{name}\"{rest}."));
        cx.replaced(NOUN, id, name);
        // A program that feeds values all day would else leave no proposal that shows them approvable.
        if cx.caller.level < Level::Manage || cx.caller.is_assistant(cx.author.door) {
            store::edited(cx, &settings)?;
        }
        let reading = merged(values, self.values, &cx.services.limits)?;
        settings.save(cx, Some(reading))
    }
}
