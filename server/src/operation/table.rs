//! A row of the operation table: one operation with its types erased, as the doors need it.

use futures::future::BoxFuture;
use schemars::{JsonSchema, generate::SchemaSettings};
use serde_json::Value;

use super::{Call, Change, Class, Context, Query, Spec, input, input::Input};
use crate::error::Result;

pub struct Entry {
    pub spec: Spec,
    pub(super) input: Input,
    pub(super) body: Body,
    output_schema: fn() -> Value,
}

/// A change that has been prepared, and waits for its transaction.
pub(super) type Prepared = Box<dyn FnOnce(&mut Context) -> Result<Value> + Send>;

pub(super) enum Body {
    Query(for<'a> fn(Value, &'a Call) -> BoxFuture<'a, Result<Value>>),
    Change { prepare: Prepare, finish: Finish },
}

pub(super) type Prepare = for<'a> fn(Value, &'a Call) -> BoxFuture<'a, Result<Prepared>>;
type Finish = for<'a> fn(&'a mut Value, &'a Call) -> BoxFuture<'a, Result<()>>;

impl Entry {
    pub fn query<Q: Query>() -> Self {
        const { assert!(matches!(Q::SPEC.class, Class::Read)) };
        let body = Body::Query(|input, call| {
            Box::pin(async { Ok(serde_json::to_value(input::parse::<Q>(input)?.answer(call).await?)?) })
        });
        Self { spec: Q::SPEC, input: Input::of::<Q>(), body, output_schema: output_schema::<Q::Output> }
    }

    pub fn change<C: Change>() -> Self {
        const { assert!(!matches!(C::SPEC.class, Class::Read) && C::SPEC.permission.is_some()) };
        let prepare: Prepare = |input, call| {
            Box::pin(async {
                let mut change = input::parse::<C>(input)?;
                change.prepare(call).await?;
                Ok(Box::new(|cx: &mut Context| Ok(serde_json::to_value(change.run(cx)?)?)) as Prepared)
            })
        };
        let finish: Finish = |answer, call| {
            Box::pin(async {
                if let Some(later) = C::finish(answer, call).await? {
                    *answer = serde_json::to_value(later)?;
                }
                Ok(())
            })
        };
        let body = Body::Change { prepare, finish };
        Self { spec: C::SPEC, input: Input::of_change::<C>(), body, output_schema: output_schema::<C::Output> }
    }

    pub fn description(&self) -> &str {
        self.input.schema["description"].as_str().unwrap_or_default()
    }

    pub fn input_schema(&self) -> &Value {
        &self.input.schema
    }

    pub fn output_schema(&self) -> Value {
        (self.output_schema)()
    }

    pub fn is_change(&self) -> bool {
        matches!(self.body, Body::Change { .. })
    }
}

/// The schema of a type as it is written out.
pub fn output_schema<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::draft2020_12().for_serialize().with(|settings| {
        settings.inline_subschemas = true;
        settings.meta_schema = None;
    });
    settings.into_generator().into_root_schema_for::<T>().to_value()
}
