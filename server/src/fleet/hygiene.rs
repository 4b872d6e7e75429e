//! What could be tidied up. Each count is the total of the list that it names, so the two cannot disagree.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{
    displays::ListDisplays,
    error::Result,
    media::ListMedia,
    operation::{Call, Class, Page, Permission::ReportView, Query, Spec, count_of},
    scenes::ListScenes,
};

/// Counts what could be tidied up: unused media, published scenes that nothing plays, displays with no program, and
/// displays that have long been silent. Next, call the `tool` of one with its `input` to list them.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GetHygiene {
    /// How many days without a check-in count as long; 7 if left out.
    #[schemars(range(min = 1, max = 3650))]
    silent_for_days: Option<u32>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Hygiene {
    summary: String,
    unused_media: Count,
    unassigned_scenes: Count,
    displays_without_program: Count,
    silent_displays: Count,
}

#[derive(Serialize, JsonSchema)]
struct Count {
    count: usize,
    /// The tool that lists them.
    tool: &'static str,
    /// Its filter.
    #[schemars(with = "serde_json::Map<String, Value>")]
    input: Value,
}

async fn count<T, List: Query<Output = Page<T>>>(call: &Call, input: Value) -> Result<Count> {
    let mut first_row = input.clone();
    first_row["limit"] = 1.into();
    let count = serde_json::from_value::<List>(first_row)?.answer(call).await?.total;
    Ok(Count { count, tool: List::SPEC.name, input })
}

impl Query for GetHygiene {
    const SPEC: Spec =
        Spec::new(Class::Read, "get_hygiene", "Find what to tidy up", "GET /v1/hygiene", Some(ReportView)).tool();
    type Output = Hygiene;

    async fn answer(self, call: &Call) -> Result<Hygiene> {
        let days = self.silent_for_days.unwrap_or(7);
        let (unused_media, unassigned_scenes, displays_without_program, silent_displays) = tokio::try_join!(
            count::<_, ListMedia>(call, json!({ "unused": true })),
            count::<_, ListScenes>(call, json!({ "published": true, "unused": true })),
            count::<_, ListDisplays>(call, json!({ "hasProgram": false })),
            count::<_, ListDisplays>(call, json!({ "silentForDays": days })),
        )?;
        let silent = format!(" silent for {} or more", count_of(days, "day"));
        let found: Vec<_> = [
            (&unused_media, "unused media item", ""),
            (&unassigned_scenes, "published scene", " that nothing uses"),
            (&displays_without_program, "display", " with no program"),
            (&silent_displays, "display", silent.as_str()),
        ]
        .into_iter()
        .filter(|(found, ..)| found.count > 0)
        .map(|(found, noun, rest)| count_of(found.count, noun) + rest)
        .collect();
        let summary =
            if found.is_empty() { "Nothing needs tidying.".into() } else { format!("To tidy: {}.", found.join(", ")) };
        Ok(Hygiene { summary, unused_media, unassigned_scenes, displays_without_program, silent_displays })
    }
}
