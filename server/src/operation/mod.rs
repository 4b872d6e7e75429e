//! What an operation is. REST, OpenAPI and MCP are doors onto one table of them.
//!
//! An operation is its input type. The type's doc comment is its description, and each field's is that field's.

pub mod audit;
mod basis;
mod caller;
mod effect;
pub mod holds;
mod input;
mod oversight;
mod page;
mod permission;
mod pipeline;
pub mod proposal;
pub mod replay;
mod showing;
mod table;

use std::{collections::HashMap, sync::Arc};

pub use audit::{Author, ListAudit};
pub use basis::Basis;
pub use caller::{Caller, CredentialKind};
pub use effect::{Context, Effect, Object, Reach, count_of};
pub use input::{CHECKED_LATER, Input, Name, parse};
pub use oversight::{Sponsor, Verdict};
pub use page::{Page, Paging};
use parking_lot::Mutex;
pub use permission::{Area, Level, Permission, Role};
pub use pipeline::{Outcome, Pipeline, Repeats, Request};
use schemars::JsonSchema;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;
pub use table::{Entry, output_schema};

use crate::{
    db::Tx,
    error::{Error, Result},
    id::{CorrelationId, ReviewId},
    incoming::Upload,
    services::Services,
    studio::{Image, ImageLimit},
};

/// An operation that changes nothing.
pub trait Query: DeserializeOwned + JsonSchema + Send + 'static {
    const SPEC: Spec;
    type Output: Serialize + JsonSchema;

    fn answer(self, call: &Call) -> impl Future<Output = Result<Self::Output>> + Send;
}

/// An operation that writes. A preview is the real thing, rolled back.
pub trait Change: DeserializeOwned + JsonSchema + Send + 'static {
    const SPEC: Spec;
    type Output: Serialize + JsonSchema;

    /// Slow work, such as decoding, before the transaction opens. It keeps its results in fields that serde skips.
    fn prepare(&mut self, _: &Call) -> impl Future<Output = Result<()>> + Send {
        async { Ok(()) }
    }

    /// Touches only the database, and tells the context what it did.
    fn run(self, cx: &mut Context) -> Result<Self::Output>;

    /// Waits a little after the commit, for a better answer than the one that `run` gave or that a retry was given.
    fn finish(_: &Value, _: &Call) -> impl Future<Output = Result<Option<Self::Output>>> + Send {
        async { Ok(None) }
    }
}

/// How an operation appears at the doors.
#[derive(Clone, Copy, Debug)]
pub struct Spec {
    pub name: &'static str,
    pub title: &'static str,
    /// The method and path, such as `GET /v1/scenes/{sceneId}`.
    pub route: &'static str,
    /// Left out, any credential will do.
    pub permission: Option<Permission>,
    pub class: Class,
    /// Whether MCP offers it as a tool.
    pub is_tool: bool,
    /// Whether it can replace or remove something, rather than only add.
    pub is_destructive: bool,
    /// Whether the request's body is a file, with the input in the query.
    pub takes_file: bool,
    pub answers_image: bool,
    /// Whether its output is a [`Download`] or a [`Spreadsheet`], for which REST sends the file.
    pub answers_file: bool,
    /// Whether it has the server call another.
    pub reaches_outside: bool,
    /// Whether an emergency depends on it. It then has a budget of its own, and goes ahead of all other work.
    pub is_urgent: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Class {
    Read,
    /// Makes drafts and new objects, which reach no display.
    Propose,
    Act,
}

impl Spec {
    pub const fn new(
        class: Class,
        name: &'static str,
        title: &'static str,
        route: &'static str,
        permission: Option<Permission>,
    ) -> Self {
        let (is_tool, is_destructive, takes_file, answers_image) = (false, false, false, false);
        let (answers_file, reaches_outside, is_urgent) = (false, false, false);
        Self {
            name,
            title,
            route,
            permission,
            class,
            is_tool,
            is_destructive,
            takes_file,
            answers_image,
            answers_file,
            reaches_outside,
            is_urgent,
        }
    }

    pub const fn tool(self) -> Self {
        Self { is_tool: true, ..self }
    }

    pub const fn destructive(self) -> Self {
        Self { is_destructive: true, ..self }
    }

    pub const fn taking_file(self) -> Self {
        Self { takes_file: true, ..self }
    }

    pub const fn answering_image(self) -> Self {
        Self { answers_image: true, ..self }
    }

    pub const fn answering_file(self) -> Self {
        Self { answers_file: true, ..self }
    }

    pub const fn reaching_outside(self) -> Self {
        Self { reaches_outside: true, ..self }
    }

    pub const fn urgent(self) -> Self {
        Self { is_urgent: true, ..self }
    }

    pub fn is_deletion(&self) -> bool {
        self.route.starts_with("DELETE ")
    }

    /// The lowest level that can call it.
    pub fn level(&self) -> Level {
        if self.is_deletion() { Level::Manage } else { self.permission.map_or(Level::Read, Permission::level) }
    }

    /// Whether MCP reaches it, as a tool or through `api_read` and `api_write`.
    pub fn is_for_assistants(&self) -> bool {
        let is_administration = self.permission.and_then(Permission::area) == Some(Area::Administration);
        self.is_tool || !(is_administration || self.is_deletion() || self.takes_file || self.answers_file)
    }

    pub fn method_and_path(&self) -> (&'static str, &'static str) {
        self.route.split_once(' ').expect("a route is a method and a path")
    }
}

/// The way that a call came in.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, serde::Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Door {
    Rest,
    Mcp,
    Cli,
    Portal,
}

/// One call of an operation.
pub struct Call {
    pub services: Arc<Services>,
    pub caller: Arc<Caller>,
    pub correlation_id: CorrelationId,
    pub door: Door,
    pub is_preview: bool,
    pub file: Option<Upload>,
    pub image_limit: ImageLimit,
    image: Mutex<Option<Image>>,
    awaited: Mutex<Option<ReviewId>>,
    changes: Changes,
}

/// The changes of the table by name, for an approval to run.
type Changes = Arc<HashMap<&'static str, (Spec, table::Prepare)>>;

/// A stored file that a call answers with.
#[derive(Serialize, serde::Deserialize, JsonSchema)]
pub struct Download {
    pub name: String,
    #[schemars(skip)]
    pub blob: placard_program::BlobRef,
}

/// A CSV file that a call answers with.
#[derive(Serialize, serde::Deserialize, JsonSchema)]
pub struct Spreadsheet {
    pub name: String,
    pub csv: String,
}

impl Call {
    /// Reads within the caller's scope.
    pub async fn read<T: Send + 'static>(&self, work: impl FnOnce(Tx) -> Result<T> + Send + 'static) -> Result<T> {
        self.services.read(&self.caller.scope, work).await
    }

    /// Says that what a change has begun now waits for this review, which the call then answers with.
    pub fn await_review(&self, id: ReviewId) {
        *self.awaited.lock() = Some(id);
    }

    pub fn spec_of_change(&self, name: &str) -> Result<Spec> {
        self.change_named(name).map(|(spec, _)| spec)
    }

    fn change_named(&self, name: &str) -> Result<(Spec, table::Prepare)> {
        self.changes
            .get(name)
            .copied()
            .ok_or_else(|| Error::internal(format!("a review names the unknown change {name}")))
    }

    /// A further call within this one.
    fn another(&self) -> Self {
        Self {
            services: self.services.clone(),
            caller: self.caller.clone(),
            correlation_id: self.correlation_id.clone(),
            file: None,
            image: Mutex::default(),
            awaited: Mutex::default(),
            changes: self.changes.clone(),
            ..*self
        }
    }

    /// Adds a picture to the answer.
    pub fn attach(&self, image: Image) {
        *self.image.lock() = Some(image);
    }
}
