//! Checks a value against a schema, and says what is wrong in words that name the remedy.

use jsonschema::{ValidationError, Validator, error::ValidationErrorKind as Kind};
use serde_json::Value;

use crate::{Color, Pages, nearest};

/// A schema, ready to check values.
pub struct Structure {
    schema: Value,
    validator: Validator,
}

/// A fault at a JSON pointer into the checked value.
#[derive(Debug, serde::Serialize)]
pub struct Fault {
    /// Where it lies.
    #[serde(rename = "path")]
    pub pointer: String,
    /// What is wrong.
    pub message: String,
    /// The remedy.
    pub hint: String,
}

/// Names from CSS and other design tools, and the fields that they stand for here.
const SYNONYMS: &[(&str, &[&str])] = &[
    ("content", &["text", "value", "label"]),
    ("mediaId", &["src", "url", "image", "video", "document", "file", "source"]),
    ("durationSeconds", &["duration", "durationMs", "seconds"]),
    ("secondsPerPage", &["duration", "durationSeconds", "interval", "seconds"]),
    ("pages", &["page", "pageRange", "slides"]),
    ("loop", &["repeat"]),
    ("language", &["lang", "locale"]),
    ("graphicId", &["icon", "name"]),
    ("fontFamily", &["font"]),
    ("fontWeight", &["bold"]),
    ("italic", &["fontStyle"]),
    ("fill", &["color", "background", "backgroundColor", "gradient"]),
    ("stroke", &["border", "borderColor"]),
    ("strokeWidth", &["borderWidth"]),
    ("cornerRadius", &["borderRadius"]),
    ("shape", &["type", "kind"]),
    ("kind", &["type"]),
    ("w", &["width"]),
    ("h", &["height"]),
    ("x", &["left"]),
    ("y", &["top"]),
    ("offsetX", &["x"]),
    ("offsetY", &["y"]),
];

impl Structure {
    /// Compiles a schema from [`crate::schema::of`].
    pub fn new(schema: Value) -> Self {
        let validator = jsonschema::options()
            .with_format("color", |text: &str| text.parse::<Color>().is_ok())
            .with_format("pages", |text: &str| text.parse::<Pages>().is_ok())
            .should_validate_formats(true)
            .build(&schema)
            .expect("derived schemas are valid");
        Self { schema, validator }
    }

    /// Every way in which a value departs from the schema.
    pub fn faults(&self, value: &Value) -> Vec<Fault> {
        let mut faults = Vec::new();
        if !self.validator.is_valid(value) {
            self.validator.iter_errors(value).for_each(|error| self.explain(&error, &mut faults));
        }
        faults
    }

    fn explain(&self, error: &ValidationError<'_>, faults: &mut Vec<Fault>) {
        let pointer = error.instance_path().as_str();
        let name = pointer.rsplit('/').next().filter(|name| !name.is_empty() && name.parse::<usize>().is_err());
        let name = name.map_or_else(|| "The value".to_owned(), |name| format!("`{name}`"));
        let owner = error.schema_path().as_str().rsplit_once('/').map_or("", |(owner, _)| owner);
        let schema = self.schema.pointer(owner).unwrap_or(&Value::Null);
        let found = excerpt(error.instance());
        let mut report = |pointer: String, message: String, hint: String| faults.push(Fault { pointer, message, hint });
        let (message, hint) = match error.kind() {
            Kind::AdditionalProperties { unexpected } => {
                for field in unexpected {
                    let pointer = error.instance_path().join(field).to_string();
                    report(pointer, format!("There is no field `{field}` here."), field_hint(field, schema));
                }
                return;
            }
            Kind::Required { property } => {
                let field = property.as_str().unwrap_or_default();
                let wanted = &schema["properties"][field];
                let hint = format!("Add `{field}`: {}. {}", expectation(wanted), description(wanted));
                return report(format!("{pointer}/{field}"), format!("`{field}` is missing."), hint);
            }
            Kind::AnyOf { context } => {
                // The alternative of the right JSON type is the one that was meant.
                let is_other_type = |inner: &ValidationError<'_>| {
                    matches!(inner.kind(), Kind::Type { .. }) && inner.instance_path().as_str() == pointer
                };
                if let Some(meant) = context.iter().find(|errors| !errors.iter().any(is_other_type)) {
                    return meant.iter().for_each(|inner| self.explain(inner, faults));
                }
                (format!("{name} cannot be {found}."), use_instead(schema))
            }
            Kind::Enum { .. } => {
                let guess = error.instance().as_str().and_then(|wrong| nearest(wrong, options(schema)));
                let guess = guess.map(|right| format!("Did you mean \"{right}\"? ")).unwrap_or_default();
                (format!("{name} cannot be {found}."), format!("{guess}Use {}.", expectation(schema)))
            }
            // A wrong type in an enum is already reported as a wrong option.
            Kind::Type { .. } if schema.get("enum").is_some() => return,
            Kind::MaxLength { limit } => {
                (format!("{name} is longer than the limit of {limit} characters."), "Shorten it.".to_owned())
            }
            Kind::MaxItems { limit } => {
                (format!("{name} has more than the limit of {limit} entries."), "Send fewer at a time.".to_owned())
            }
            Kind::MinLength { .. } | Kind::MinItems { .. } => {
                (format!("{name} is empty."), format!("Fill it in. {}", description(schema)))
            }
            _ => (format!("{name} cannot be {found}."), use_instead(schema)),
        };
        report(pointer.to_owned(), message, hint);
    }
}

fn use_instead(schema: &Value) -> String {
    format!("Use {}. {}", expectation(schema), description(schema)).trim_end().to_owned()
}

fn description(schema: &Value) -> &str {
    schema["description"].as_str().unwrap_or_default()
}

fn options(schema: &Value) -> impl Iterator<Item = &str> {
    schema["enum"].as_array().into_iter().flatten().filter_map(Value::as_str)
}

fn fields(schema: &Value) -> Vec<&str> {
    schema["properties"].as_object().into_iter().flatten().map(|(name, _)| name.as_str()).collect()
}

fn field_hint(wrong: &str, schema: &Value) -> String {
    let known = fields(schema);
    let synonym = SYNONYMS.iter().find(|(right, others)| others.contains(&wrong) && known.contains(right));
    match synonym.map(|(right, _)| *right).or_else(|| nearest(wrong, known.iter().copied())) {
        Some(right) => format!("Did you mean `{right}`?"),
        None => format!("Remove it. The fields here are {}.", known.join(", ")),
    }
}

/// What a schema accepts, as the object of "Use …".
fn expectation(schema: &Value) -> String {
    if let Some(alternatives) = schema["anyOf"].as_array() {
        return alternatives.iter().map(expectation).collect::<Vec<_>>().join(", or ");
    }
    let range = match (schema.get("minimum"), schema.get("maximum")) {
        (Some(min), Some(max)) => format!(" from {min} to {max}"),
        (Some(min), None) => format!(" of at least {min}"),
        _ => String::new(),
    };
    match schema["type"].as_str().unwrap_or_default() {
        _ if schema.get("enum").is_some() => {
            let options = schema["enum"].as_array().into_iter().flatten();
            let options = options.map(|option| option.as_str().map_or_else(|| option.to_string(), str::to_owned));
            format!("one of {}", options.collect::<Vec<_>>().join(", "))
        }
        _ if schema["format"] == "color" => {
            "a CSS colour such as \"#1d4ed8\", \"white\" or \"rgba(0, 0, 0, 0.5)\"".into()
        }
        _ if schema["format"] == "pages" => "page numbers from 1 and rising ranges, such as \"1-3, 7, 10-\"".into(),
        "number" => format!("a number{range}"),
        "integer" => format!("a whole number{range}"),
        "boolean" => "true or false".into(),
        "array" => "a list".into(),
        "object" if fields(schema).is_empty() => "an object".into(),
        "object" => format!("an object with {}", fields(schema).join(", ")),
        _ => "a string".into(),
    }
}

/// A value as a message may quote it: short, however large it is.
pub(super) fn excerpt(value: &Value) -> String {
    match value {
        Value::Array(_) => "a list".into(),
        Value::Object(_) => "an object".into(),
        Value::String(text) if text.len() > 80 => format!("\"{}…\"", text.chars().take(60).collect::<String>()),
        _ => value.to_string(),
    }
}
