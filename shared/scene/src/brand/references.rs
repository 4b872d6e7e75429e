//! Finds the brand's names in a document as it was written. The schemas say where they can be, so text stays text.

use std::sync::LazyLock;

use serde::Deserialize;
use serde_json::Value;

use super::Brand;
use crate::{Document, FindingType, nearest, validate::normalized, widgets};

const HEADING: &str = "brand.heading";
const BODY: &str = "brand.body";
const FILE_ENDINGS: [&str; 11] = ["png", "jpg", "jpeg", "gif", "webp", "svg", "bmp", "tif", "tiff", "avif", "heic"];

/// A name that the kit does not have.
#[derive(Debug)]
pub struct Unknown {
    /// The name as it was written.
    pub name: String,
    /// A JSON pointer into the document.
    pub(crate) path: String,
    pub(crate) finding: FindingType,
    pub(crate) message: String,
    pub(crate) hint: String,
}

/// What a field holds.
#[derive(Clone, Copy)]
enum Field {
    Color,
    Font,
    Logo,
}

type Visit<'a> = &'a mut dyn FnMut(Field, &str, &mut String);

impl Field {
    fn of(name: &str, schema: &Value) -> Option<Self> {
        match name {
            _ if alternatives(schema).any(|schema| schema["format"] == "color") => Some(Self::Color),
            "fontFamily" => Some(Self::Font),
            _ => None,
        }
    }
}

impl Brand {
    /// Whether a document refers to the kit.
    pub fn is_named_in(written: &Value) -> bool {
        let mut is_named = false;
        each_reference(&mut written.clone(), &mut |_, _, _| is_named = true);
        is_named
    }

    /// A document that has passed validation before, with this kit's values, and the names that this kit lacks.
    pub fn applied_to(&self, written: &Value) -> serde_json::Result<(Document, Vec<Unknown>)> {
        let mut plain = normalized(written);
        let unknown = self.resolve(&mut plain);
        let mut document = Document::deserialize(&plain)?;
        leave_out_logo(&mut document);
        Ok((document, unknown))
    }

    /// Puts values in place of names. A name that the kit lacks gets a stand-in, so that it is reported only once.
    pub(crate) fn resolve(&self, document: &mut Value) -> Vec<Unknown> {
        let (mut unknown, standard) = (Vec::new(), Self::standard());
        each_reference(document, &mut |field, path, name| {
            let value = match (field, name.as_str()) {
                (Field::Color, _) => name.strip_prefix(Self::PREFIX).and_then(|name| self.color(name)).map(Into::into),
                (Field::Font, HEADING) => Some(self.heading_font.clone()),
                (Field::Font, BODY) => Some(self.body_font.clone()),
                (Field::Logo, Self::LOGO) => Some(self.logo_id.as_deref().unwrap_or(Self::LOGO).into()),
                _ => None,
            };
            *name = value.unwrap_or_else(|| {
                unknown.push(self.unknown(field, path, name));
                match field {
                    Field::Color => self.standard_colors()[0].to_string(),
                    Field::Font => standard.body_font.clone(),
                    Field::Logo => Self::LOGO.into(),
                }
            });
        });
        unknown
    }

    fn unknown(&self, field: Field, path: &str, name: &str) -> Unknown {
        let in_config = path.contains("/config/");
        let (noun, finding, names, more) = match field {
            Field::Color => {
                let finding =
                    if in_config { FindingType::ConfigSchemaIncompatible } else { FindingType::DocumentInvalid };
                ("colour", finding, self.color_names(), self.pair_names())
            }
            Field::Font => ("font", FindingType::FontUnknown, vec![HEADING.into(), BODY.into()], Vec::new()),
            Field::Logo => ("picture", FindingType::MediaMissing, vec![Self::LOGO.into()], Vec::new()),
        };
        let name: String = name.chars().take(64).collect();
        // The prefix would make any two names look alike.
        let short = |name: &str| name.split_once('.').map_or(0, |(prefix, _)| prefix.len() + 1);
        let candidates = names.iter().chain(&more).map(|name| &name[short(name)..]);
        let hint = match nearest(&name[short(&name)..], candidates) {
            Some(right) => format!("Did you mean \"{}{right}\"?", Self::PREFIX),
            None => format!("Use one of: {}.", names.join(", ")),
        };
        Unknown { message: format!("The brand kit has no {noun} \"{name}\"."), name, path: path.into(), finding, hint }
    }
}

/// Leaves out the pictures that still name the logo, as there is none.
pub(crate) fn leave_out_logo(document: &mut Document) {
    document.leave_out(|config| config.media_id() == Some(Brand::LOGO));
}

/// Tells of the brand's names in the description of each field that takes them.
pub(crate) fn mention(schema: &mut Value) {
    for (name, field) in schema.get_mut("properties").and_then(Value::as_object_mut).into_iter().flatten() {
        let sentence = match Field::of(name, field) {
            Some(Field::Color) => " It can be a brand colour, such as `brand.primary`.",
            Some(_) => " It can be `brand.heading` or `brand.body`.",
            None => "",
        };
        if let Some(Value::String(description)) = field.get_mut("description") {
            description.push_str(sentence);
        }
        mention(field);
    }
    schema.get_mut("items").into_iter().for_each(mention);
    schema.get_mut("anyOf").and_then(Value::as_array_mut).into_iter().flatten().for_each(mention);
}

/// The schema and all that it allows instead, at any depth.
fn alternatives(schema: &Value) -> std::vec::IntoIter<&Value> {
    let listed = ["anyOf", "oneOf"].into_iter().filter_map(|keyword| schema[keyword].as_array());
    listed.flatten().flat_map(alternatives).chain([schema]).collect::<Vec<_>>().into_iter()
}

fn is_reference(text: &str) -> bool {
    text.get(..Brand::PREFIX.len()).is_some_and(|start| start.eq_ignore_ascii_case(Brand::PREFIX))
}

fn each_reference(document: &mut Value, visit: Visit<'_>) {
    static DOCUMENT: LazyLock<Value> = LazyLock::new(crate::schema::document);
    walk(document, "", &DOCUMENT, "", visit);
    let all = document.get_mut("widgets").and_then(Value::as_array_mut).into_iter().flatten();
    for (index, widget) in all.enumerate() {
        let Some(info) = widget["widgetType"].as_str().and_then(widgets::find) else { continue };
        let Some(config) = widget.get_mut("config") else { continue };
        let path = format!("/widgets/{index}/config");
        walk(config, "", &info.schema, &path, visit);
        // A local file may be called brand.png.
        let is_file =
            |name: &str| name.rsplit('.').next().is_some_and(|end| FILE_ENDINGS.contains(&&*end.to_lowercase()));
        if info.widget_type == "image"
            && let Some(Value::String(name)) = config.get_mut("mediaId")
            && is_reference(name)
            && !is_file(name)
        {
            visit(Field::Logo, &format!("{path}/mediaId"), name);
        }
    }
}

fn walk(value: &mut Value, name: &str, schema: &Value, path: &str, visit: Visit<'_>) {
    match value {
        Value::String(text) if is_reference(text) => {
            Field::of(name, schema).into_iter().for_each(|field| visit(field, path, text));
        }
        Value::Object(fields) => {
            for (name, value) in fields {
                if let Some(inner) = alternatives(schema).find_map(|schema| schema["properties"].get(name)) {
                    walk(value, name, inner, &format!("{path}/{name}"), visit);
                }
            }
        }
        Value::Array(items) => {
            let Some(inner) = alternatives(schema).find_map(|schema| schema.get("items")) else { return };
            for (index, item) in items.iter_mut().enumerate() {
                walk(item, name, inner, &format!("{path}/{index}"), visit);
            }
        }
        _ => {}
    }
}
