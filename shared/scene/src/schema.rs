//! JSON Schemas (Draft 2020-12), derived from the types and their doc comments.

use schemars::{JsonSchema, Schema, generate::SchemaSettings, transform::RecursiveTransform};
use serde_json::Value;

/// The schema of a whole document. A widget's `config` is any object here; each widget type has a schema of its own.
pub fn document() -> Value {
    let mut schema = of::<crate::Document>();
    crate::brand::mention(&mut schema);
    schema
}

/// A self-contained schema that refuses unknown fields.
pub fn of<T: JsonSchema>() -> Value {
    SchemaSettings::draft2020_12()
        .with(|settings| settings.inline_subschemas = true)
        .with_transform(RecursiveTransform(simplify))
        .into_generator()
        .into_root_schema_for::<T>()
        .to_value()
}

/// Drops what Rust's types add and a reader does not need. Null counts as omitted, so it is no alternative.
fn simplify(schema: &mut Schema) {
    let Some(object) = schema.as_object_mut() else { return };
    if let Some(Value::Array(alternatives)) = object.get_mut("anyOf") {
        alternatives.retain(|alternative| alternative["type"] != "null");
    }
    if let Some(Value::Array(options)) = object.get_mut("enum") {
        options.retain(|option| !option.is_null());
    }
    if let Some(Value::Array(types)) = object.get("type") {
        object["type"] = types[0].clone();
    }
    if object.get("format").is_some_and(|format| format != "color" && format != "pages") {
        object.shift_remove("format");
    }
    if let Some(Value::String(description)) = object.get_mut("description") {
        *description = description.replace('\n', " ");
    }
    // An `f32` default such as 1.2 would otherwise read 1.2000000476837158.
    if let Some(default) = object.get_mut("default").filter(|default| default.is_f64()) {
        *default = ((default.as_f64().unwrap_or_default() * 1e4).round() / 1e4).into();
    }
    // It says nothing, and some MCP clients cannot read `true` as a schema.
    if object.get("additionalProperties") == Some(&Value::Bool(true)) {
        object.shift_remove("additionalProperties");
    }
    if object.contains_key("properties") {
        object.insert("additionalProperties".into(), false.into());
    }
}

/// Declares enums of plain kebab-case words. Their variants carry no doc comments, which keeps the schema a plain
/// `enum`; the field that uses one explains the choices.
macro_rules! choices {
    ($($(#[$meta:meta])* $name:ident { $($(#[$variant_meta:meta])* $variant:ident),* $(,)? })*) => {$(
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        #[serde(rename_all = "kebab-case")]
        #[allow(missing_docs, reason = "documented variants would turn the schema into a `oneOf`")]
        pub enum $name { $($(#[$variant_meta])* $variant),* }
    )*};
}
pub(crate) use choices;
