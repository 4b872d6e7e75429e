//! Calls any operation of the table by REST or by MCP, and reads both answers alike.

use reqwest::Method;
use serde_json::{Map, Value, json};

use crate::{
    api::{Api, Reply, each, text},
    table::{Operation, has_worked},
};

pub enum Door {
    Rest,
    /// With the names of all tools. Other operations go through `api_read` and `api_write`.
    Mcp(Vec<String>),
}

pub struct Answer {
    /// `worked`, `pending_review`, or the kind of the failure.
    pub outcome: String,
    /// Null for a picture or a file.
    pub body: Value,
}

impl Door {
    pub async fn both(owner: &Api) -> [Self; 2] {
        let tools = owner.rpc("tools/list", json!({})).await;
        [
            Self::Rest,
            Self::Mcp(each(&tools["result"]["tools"], "name").into_iter().map(|name| text(name).into()).collect()),
        ]
    }

    pub fn name(&self) -> &str {
        if matches!(self, Self::Rest) { "REST" } else { "MCP" }
    }

    pub fn reaches(&self, operation: &Operation) -> bool {
        let Self::Mcp(tools) = self else { return true };
        let described = &operation.described;
        let has_file = [&described["requestBody"], &described["responses"]["200"]]
            .iter()
            .any(|body| body["content"].get("application/octet-stream").is_some());
        let is_kept = has_file || operation.method == Method::DELETE || described["x-area"] == "administration";
        tools.contains(&operation.name) || !is_kept
    }

    /// A write is only previewed.
    pub async fn try_out(&self, api: &Api, operation: &Operation, input: Map<String, Value>) -> Answer {
        self.send(api, operation, input, false).await
    }

    pub async fn call(&self, api: &Api, operation: &Operation, input: Map<String, Value>) -> Answer {
        self.send(api, operation, input, true).await
    }

    async fn send(&self, api: &Api, operation: &Operation, input: Map<String, Value>, is_real: bool) -> Answer {
        let Self::Mcp(tools) = self else {
            return Answer::of(&if is_real {
                operation.call(api, input).await
            } else {
                operation.try_out(api, input).await
            });
        };
        let (name, mut arguments) = match (tools.contains(&operation.name), operation.is_change()) {
            (true, _) => (&*operation.name, Value::Object(input)),
            (false, true) => ("api_write", json!({ "operation": operation.name, "input": input })),
            (false, false) => ("api_read", json!({ "operation": operation.name, "input": input })),
        };
        if operation.is_change() {
            arguments["confirm"] = is_real.into();
        }
        let params = json!({ "name": name, "arguments": arguments });
        let reply =
            api.post("/mcp", json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params })).await;
        if reply.status != 200 {
            return Answer::of(&reply);
        }
        let result = reply.json()["result"].take();
        let body: Value = serde_json::from_str(text(&result["content"][0]["text"])).unwrap();
        let outcome = match () {
            () if result["isError"] == true => text(&body["error"]),
            () if body["status"] == "pending_review" => "pending_review",
            () => "worked",
        };
        Answer { outcome: outcome.into(), body }
    }
}

impl Answer {
    fn of(reply: &Reply) -> Self {
        let body: Value = serde_json::from_slice(&reply.body).unwrap_or_default();
        let outcome = match reply.status {
            202 => "pending_review",
            401 => "unauthenticated",
            _ if has_worked(reply) => "worked",
            _ => text(&body["code"]),
        };
        Self { outcome: outcome.into(), body }
    }
}
