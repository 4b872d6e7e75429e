//! What a page's handler runs operations with.

use std::sync::Arc;

use axum::{extract::FromRequestParts, http::request::Parts};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};

use super::Visitor;
use crate::{
    error::{Error, Result},
    id::CorrelationId,
    operation::Pipeline,
    services::Services,
};

/// The pipeline and the request's correlation id.
pub struct Desk(Arc<Pipeline>, CorrelationId);

/// One page of a list.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Rows<T> {
    pub items: Vec<T>,
    pub next_cursor: Option<String>,
}

impl Desk {
    pub fn services(&self) -> &Services {
        &self.0.services
    }

    /// Runs an operation in the organization that the visitor works in.
    pub async fn call(&self, visitor: &Visitor, operation: &str, input: Value) -> Result<Value> {
        super::call(&self.0, &visitor.current().caller, &self.1, operation, input).await
    }

    pub async fn list<T: DeserializeOwned>(
        &self,
        visitor: &Visitor,
        list: &str,
        cursor: Option<&str>,
    ) -> Result<Rows<T>> {
        Ok(serde_json::from_value(self.call(visitor, list, json!({ "cursor": cursor })).await?)?)
    }
}

impl FromRequestParts<Arc<Pipeline>> for Desk {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, pipeline: &Arc<Pipeline>) -> Result<Self> {
        let id = parts.extensions.get().cloned().ok_or_else(|| Error::internal("a request has no correlation id"))?;
        Ok(Self(pipeline.clone(), id))
    }
}
