//! Creating and changing sources. An address is read before it is stored, so a source always has values.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::{
    NOUN, Source, SourceKind,
    formats::{Options, Reading},
    origin::{self, Origin},
    store::{self, New, Settings},
    values,
};
use crate::{
    error::{Error, Kind, Result},
    id::DataSourceId,
    operation::{Call, Change, Class, Context, Level, Name, Permission, Spec},
};

const USUAL_SECONDS: u32 = 300;
/// Open-Meteo's current weather changes this often.
const WEATHER_SECONDS: u32 = 900;

/// Where a source is fetched from, and how it is read.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Fetching {
    /// The address of a CSV, XLSX, JSON, RSS, Atom or iCalendar file, or a Google Sheets link. Only its host is ever
    /// shown again.
    url: Option<String>,
    /// Request headers by name, such as Authorization. Their values are never shown again.
    headers: Option<Map<String, Value>>,
    /// What the address holds. Left out, its bytes decide.
    kind: Option<SourceKind>,
    /// With `longitude`, the place whose weather it is.
    #[schemars(range(min = -90, max = 90))]
    latitude: Option<f64>,
    /// Degrees east.
    #[schemars(range(min = -180, max = 180))]
    longitude: Option<f64>,
    /// How often it is fetched. At first 300, or 900 for the weather.
    #[schemars(range(min = 5, max = 604_800))]
    refresh_seconds: Option<u32>,
    #[serde(flatten)]
    options: Options,
}

impl Fetching {
    /// The origin that this makes of an earlier one.
    fn origin(&mut self, earlier: &Origin) -> Result<Origin> {
        let url = self.url.as_deref().map(origin::parse_url).transpose()?;
        let headers = self.headers.take().map(origin::parse_headers).transpose()?;
        let origin = match (url, self.latitude, self.longitude, earlier) {
            (Some(url), None, None, _) => {
                // Whoever may change an address is not thereby given the token that went with it.
                let kept = match earlier {
                    Origin::Address { url: old, headers } if old.origin() == url.origin() => headers.clone(),
                    _ => Default::default(),
                };
                return Ok(Origin::Address { url, headers: headers.unwrap_or(kept) });
            }
            (None, None, None, Origin::Address { url, headers: old }) => {
                return Ok(Origin::Address { url: url.clone(), headers: headers.unwrap_or_else(|| old.clone()) });
            }
            (None, None, None, _) => earlier.clone(),
            (None, Some(latitude), Some(longitude), _) => Origin::Weather { latitude, longitude },
            _ => {
                return Err(Error::invalid(
                    "latitude",
                    "Give `url`, or both `latitude` and `longitude`.",
                    "Mend that.",
                ));
            }
        };
        match headers {
            Some(_) => Err(Error::invalid("headers", "`headers` goes with an address.", "Give `url` too.")),
            None => Ok(origin),
        }
    }

    /// The kind to read an origin as, unless its bytes are to decide.
    fn kind(&self, origin: &Origin, earlier: Option<SourceKind>) -> Result<Option<SourceKind>> {
        use SourceKind::{Values, Weather};
        let is_file = |kind: &SourceKind| !matches!(kind, Values | Weather);
        match (origin, self.kind) {
            (Origin::Values, None | Some(Values)) => Ok(Some(Values)),
            (Origin::Weather { .. }, None | Some(Weather)) => Ok(Some(Weather)),
            (Origin::Address { .. } | Origin::Upload(_), kind) if kind.as_ref().is_none_or(is_file) => {
                Ok(kind.or(earlier.filter(|kind| is_file(kind) && self.url.is_none())))
            }
            _ => {
                let hint = "The weather needs `latitude` and `longitude`, key-value data neither, and all else a `url` or a file.";
                Err(Error::invalid("kind", "`kind` does not go with the other fields.", hint))
            }
        }
    }

    fn refresh_seconds(&self, origin: &Origin, earlier: Option<u32>) -> Option<u32> {
        let usual = match origin {
            Origin::Values | Origin::Upload(_) => return None,
            Origin::Address { .. } => USUAL_SECONDS,
            Origin::Weather { .. } => WEATHER_SECONDS,
        };
        self.refresh_seconds.or(earlier).or(Some(usual))
    }
}

/// Creates a data source from a `url`, from `latitude` and `longitude` for the weather, or else of key-value `values`.
/// Texts bind to it as {{key.path}}, and widgets by `source`. Next, see its paths with get_data_source.
#[derive(Deserialize, JsonSchema)]
pub struct CreateDataSource {
    /// What people call it.
    name: Name,
    /// What scenes call it, such as `menu`. Left out, it is made from the name.
    #[schemars(length(max = 200))]
    key: Option<String>,
    /// Key-value data to begin with.
    values: Option<Map<String, Value>>,
    #[serde(flatten)]
    fetching: Fetching,
    #[serde(skip)]
    new: Option<New>,
}

impl Change for CreateDataSource {
    const SPEC: Spec = Spec::new(
        Class::Propose,
        "create_data_source",
        "Create a data source",
        "POST /v1/data-sources",
        Some(Permission::DataCreate),
    )
    .reaching_outside();
    type Output = Source;

    async fn prepare(&mut self, call: &Call) -> Result<()> {
        let mut fetching = std::mem::take(&mut self.fetching);
        let origin = fetching.origin(&Origin::Values)?;
        if origin != Origin::Values && self.values.is_some() {
            return Err(Error::invalid("values", "A source that is fetched takes no `values`.", "Leave them out."));
        }
        let reading = match origin.load(&call.services, fetching.kind(&origin, None)?, &fetching.options).await? {
            Some(reading) => reading,
            None => values::merged(Map::new(), self.values.take().unwrap_or_default(), &call.services.limits)?,
        };
        let refresh_seconds = fetching.refresh_seconds(&origin, None);
        self.new = Some(New { origin, options: fetching.options, refresh_seconds, reading });
        Ok(())
    }

    fn run(self, cx: &mut Context) -> Result<Source> {
        Settings::create(cx, (&self.name, self.key.as_deref()), self.new.expect("it was prepared"))
    }
}

/// Changes a data source. What is left out stays, but headers do not follow a `url` to another host. A new address or
/// way of reading is tried first, and nothing changes if that fails.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct UpdateDataSource {
    /// The source's id or key.
    data_source_id: DataSourceId,
    /// Its version as you saw it. If it has changed since, nothing is written.
    expected_version: Option<u32>,
    /// What people call it.
    name: Option<Name>,
    /// What scenes call it. Those with the old key no longer find it.
    #[schemars(length(max = 200))]
    key: Option<String>,
    /// Forgets the `sheet`, `headerRow`, `decimal`, `dateOrder` and `encoding` given earlier.
    #[serde(default)]
    clear_options: bool,
    #[serde(flatten)]
    fetching: Fetching,
    #[serde(skip)]
    edited: Option<(Settings, Option<Reading>)>,
}

impl Change for UpdateDataSource {
    const SPEC: Spec = Spec::new(
        Class::Act,
        "update_data_source",
        "Change a data source",
        "PATCH /v1/data-sources/{dataSourceId}",
        Some(Permission::DataUpdate),
    )
    .destructive()
    .reaching_outside();
    type Output = Source;

    async fn prepare(&mut self, call: &Call) -> Result<()> {
        let (id, version, fetching) = (self.data_source_id.clone(), self.expected_version, &mut self.fetching);
        let old = call.read(move |tx| Settings::get(tx, &id, version)).await?;
        let keeps_headers = fetching.headers.is_none();
        let origin = fetching.origin(&old.origin)?;
        // A new address is tried before any review, and a proposer must not aim the stored token by itself.
        if let (Origin::Address { url, headers }, Origin::Address { url: earlier, .. }) = (&origin, &old.origin)
            && url != earlier
            && keeps_headers
            && !headers.is_empty()
            && call.caller.level < Level::Manage
        {
            let message = "At the propose level, a source's stored headers are not sent to a new address.";
            return Err(Kind::PermissionDenied.because(message, "Give `headers` too, or ask a person to change it."));
        }
        let kind = fetching.kind(&origin, Some(old.kind))?;
        let options =
            fetching.options.clone().over(if self.clear_options { Options::default() } else { old.options.clone() });
        let is_as_before = origin == old.origin && options == old.options && kind == Some(old.kind);
        let reading = if is_as_before { None } else { origin.load(&call.services, kind, &options).await? };
        let kind = reading.as_ref().map_or(old.kind, |reading| reading.kind);
        let refresh_seconds = fetching.refresh_seconds(&origin, old.refresh_seconds);
        self.edited = Some((Settings { origin, options, kind, refresh_seconds, ..old }, reading));
        Ok(())
    }

    fn run(self, cx: &mut Context) -> Result<Source> {
        let (mut new, reading) = self.edited.expect("it was prepared");
        let old = Settings::get(cx.tx, &new.id, Some(new.version))?;
        cx.replaced(NOUN, &old.id, &old.name);
        store::edited(cx, &old)?;
        let mut summary = format!("Change the data source \"{}\".", old.name);
        if let Some(key) = self.key.filter(|key| key.trim().to_lowercase() != old.key) {
            new.key = store::checked_key(cx.tx, &key)?;
            summary += &format!(" Its key becomes {}.", new.key);
            cx.warn_of_uses(&[store::used_name(&old.key)])?;
            store::goes_live(cx, &old.key)?;
            store::goes_live(cx, &new.key)?;
        }
        if new.origin != old.origin {
            summary += &format!(" Its values come {}.", new.origin.in_words());
            // Though the values may be the same today, it is another who sets them from now on.
            store::goes_live(cx, &new.key)?;
        }
        cx.describe(summary);
        new.name = self.name.map_or(new.name, |name| name.to_string());
        new.save(cx, reading)
    }
}
