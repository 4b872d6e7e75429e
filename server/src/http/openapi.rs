//! The OpenAPI 3.1 description, from the operation table.

use serde_json::{Map, Value, json};

use crate::operation::{Effect, Entry, Level, Permission, Pipeline, output_schema, proposal::Ticket};

pub fn document(pipeline: &Pipeline) -> Value {
    let mut paths = json!({});
    for entry in &pipeline.table {
        let (method, path) = entry.spec.method_and_path();
        paths[path][method.to_lowercase()] = operation(entry);
    }
    let text = json!({ "type": "string" });
    json!({
        "openapi": "3.1.0",
        "info": { "title": "Placard", "version": env!("CARGO_PKG_VERSION"), "license": { "name": env!("CARGO_PKG_LICENSE") } },
        "servers": [{ "url": pipeline.services.url("").trim_end_matches('/') }],
        "security": [{ "key": [] }],
        "paths": paths,
        "components": {
            "securitySchemes": { "key": { "type": "http", "scheme": "bearer" } },
            "schemas": {
                "Problem": {
                    "type": "object",
                    "required": ["status", "code", "detail", "hint", "correlationId"],
                    "properties": {
                        "status": { "type": "integer" }, "code": text, "detail": text, "hint": text, "correlationId": text,
                    },
                },
                "PendingReview": {
                    "type": "object",
                    "required": ["status", "executed", "review", "effect"],
                    "properties": {
                        "status": { "const": "pending_review" },
                        "executed": { "const": false },
                        "review": output_schema::<Ticket>(),
                        "hint": text,
                        "effect": output_schema::<Effect>(),
                    },
                },
                "Preview": {
                    "type": "object",
                    "required": ["status", "executed", "effect"],
                    "properties": {
                        "status": { "const": "preview" },
                        "executed": { "const": false },
                        "hint": text,
                        "effect": output_schema::<Effect>(),
                    },
                },
            },
        },
    })
}

fn operation(entry: &Entry) -> Value {
    let (spec, (method, path)) = (&entry.spec, entry.spec.method_and_path());
    let has_json_body = !matches!(method, "GET" | "DELETE") && !spec.takes_file;
    let (mut parameters, mut fields, mut required) = (Vec::new(), Map::new(), Vec::new());
    for (name, schema) in entry.input_schema()["properties"].as_object().into_iter().flatten() {
        let is_required = entry.input_schema()["required"].as_array().is_some_and(|names| names.contains(&json!(name)));
        let is_in_path = path.contains(&format!("{{{name}}}"));
        if is_in_path || !has_json_body {
            let (place, description) = (if is_in_path { "path" } else { "query" }, &schema["description"]);
            parameters.push(json!({ "name": name, "in": place, "required": is_required, "description": description, "schema": schema }));
        } else {
            fields.insert(name.clone(), schema.clone());
            required.extend(is_required.then_some(name));
        }
    }

    let mut result = entry.output_schema();
    if entry.is_change() {
        parameters.extend([
            json!({ "name": "dryRun", "in": "query", "description": "Answers the effect, and changes nothing.", "schema": { "type": "boolean" } }),
            json!({ "name": "Idempotency-Key", "in": "header", "description": "A retry with this key gets the first result.", "schema": { "type": "string" } }),
        ]);
        result = json!({ "anyOf": [result, { "$ref": "#/components/schemas/Preview" }] });
    }
    let content = if spec.answers_image {
        json!({ "image/png": {}, "image/jpeg": {} })
    } else if spec.answers_file {
        json!({ "application/octet-stream": {} })
    } else {
        json!({ "application/json": { "schema": result } })
    };
    let problem = json!({ "application/problem+json": { "schema": { "$ref": "#/components/schemas/Problem" } } });
    let mut operation = json!({
        "operationId": spec.name,
        "summary": spec.title,
        "description": entry.description(),
        "tags": [path.split('/').nth(2)],
        "x-permission": spec.permission.map(Permission::name),
        "x-area": spec.permission.and_then(Permission::area),
        "x-level": spec.level(),
        "parameters": parameters,
        "responses": {
            "200": { "description": "The result.", "content": content },
            "default": { "description": "A failure.", "content": problem },
        },
    });
    if entry.is_change() && spec.level() < Level::Manage {
        let content = json!({ "application/json": { "schema": { "$ref": "#/components/schemas/PendingReview" } } });
        operation["responses"]["202"] =
            json!({ "description": "It waits for a person's approval.", "content": content });
    }
    if spec.takes_file {
        let form =
            json!({ "type": "object", "properties": { "file": { "contentMediaType": "application/octet-stream" } } });
        let content = json!({ "application/octet-stream": {}, "multipart/form-data": { "schema": form } });
        operation["requestBody"] = json!({ "required": true, "content": content });
    } else if !fields.is_empty() {
        let schema =
            json!({ "type": "object", "properties": fields, "required": required, "additionalProperties": false });
        operation["requestBody"] =
            json!({ "required": !required.is_empty(), "content": { "application/json": { "schema": schema } } });
    }
    operation
}
