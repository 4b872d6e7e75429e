//! Apps: the built-in groups of widgets that an organization can do without.

use placard_scene::{Document, widgets};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    db::Tx,
    error::{Error, Kind, Result},
    operation::{
        Call, Change, Class, Context, Page, Paging,
        Permission::{SceneApps, SceneView},
        Query, Spec, count_of,
    },
};

const CORE: &str = "core";

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct App {
    id: &'static str,
    widget_types: Vec<&'static str>,
    installed: bool,
}

impl App {
    fn all(uninstalled: &[String]) -> Vec<Self> {
        let mut apps = Vec::<Self>::new();
        for info in widgets::all() {
            let (id, widget_type) = (info.app_id, info.widget_type);
            match apps.iter_mut().find(|app| app.id == id) {
                Some(app) => app.widget_types.push(widget_type),
                None => {
                    let installed = !uninstalled.iter().any(|other| other == id);
                    apps.push(Self { id, widget_types: vec![widget_type], installed });
                }
            }
        }
        apps
    }

    fn get(tx: Tx, id: &str) -> Result<Self> {
        let apps = Self::all(&uninstalled(tx)?);
        let ids: Vec<_> = apps.iter().map(|app| app.id).collect();
        let missing =
            || Kind::NotFound.because(format!("There is no app \"{id}\"."), placard_scene::suggestion(id, &ids));
        apps.into_iter().find(|app| app.id == id).ok_or_else(missing)
    }
}

/// Only these are stored, so an app that a later version brings is installed.
pub fn uninstalled(tx: Tx) -> Result<Vec<String>> {
    tx.all("SELECT app_id FROM uninstalled_apps WHERE organization_id = $org", &[])
}

fn app_of(config: &widgets::Config) -> Option<&'static str> {
    widgets::find(config.widget_type()).map(|info| info.app_id).filter(|id| *id != CORE)
}

/// What stands for an app in the table of uses.
fn key(app_id: &str) -> String {
    format!("app:{app_id}")
}

pub(super) fn keys(document: &Document) -> impl Iterator<Item = String> {
    document.widgets.iter().filter_map(|widget| app_of(&widget.config)).map(key)
}

/// Leaves out the widgets of apps that are not installed.
pub fn leave_out_uninstalled(tx: Tx, document: &mut Document) -> Result<()> {
    if keys(document).next().is_some() {
        let uninstalled = uninstalled(tx)?;
        document.leave_out(|config| app_of(config).is_some_and(|id| uninstalled.iter().any(|other| other == id)));
    }
    Ok(())
}

/// Lists the built-in apps, their widgets, and whether each is installed. Next, install_app or uninstall_app.
#[derive(Deserialize, JsonSchema)]
pub struct ListApps {
    #[serde(flatten)]
    paging: Paging,
}

impl Query for ListApps {
    const SPEC: Spec = Spec::new(Class::Read, "list_apps", "List apps", "GET /v1/apps", Some(SceneView));
    type Output = Page<App>;

    async fn answer(self, call: &Call) -> Result<Page<App>> {
        let mut apps = App::all(&call.read(uninstalled).await?);
        let query = self.paging.query.as_deref().unwrap_or_default().trim().to_lowercase();
        apps.retain(|app| app.widget_types.iter().chain([&app.id]).any(|name| name.contains(&query)));
        self.paging.page_of(apps, |app| app.id)
    }
}

/// Installs an app again. Its widgets appear at once in the scenes that have them; the preview names the displays.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct InstallApp {
    /// An id from list_apps, such as `clock`.
    #[schemars(length(min = 1, max = 64))]
    app_id: String,
}

impl Change for InstallApp {
    const SPEC: Spec =
        Spec::new(Class::Act, "install_app", "Install an app", "POST /v1/apps/{appId}/install", Some(SceneApps));
    type Output = App;

    fn run(self, cx: &mut Context) -> Result<App> {
        set_installed(cx, &self.app_id, true)
    }
}

/// Uninstalls an app. Scenes keep its widgets, and play without them at once; the preview names the displays.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct UninstallApp {
    /// An id from list_apps, such as `clock`.
    #[schemars(length(min = 1, max = 64))]
    app_id: String,
}

impl Change for UninstallApp {
    const SPEC: Spec =
        Spec::new(Class::Act, "uninstall_app", "Uninstall an app", "POST /v1/apps/{appId}/uninstall", Some(SceneApps))
            .destructive();
    type Output = App;

    fn run(self, cx: &mut Context) -> Result<App> {
        if self.app_id == CORE {
            let message = "The app \"core\" has text, pictures and shapes, and cannot be uninstalled.";
            return Err(Error::invalid("appId", message, "Choose another from list_apps."));
        }
        set_installed(cx, &self.app_id, false)
    }
}

fn set_installed(cx: &mut Context, id: &str, installed: bool) -> Result<App> {
    super::refuse_pinned(cx, "Apps belong")?;
    let (app, key, organization) = (App::get(cx.tx, id)?, key(id), cx.caller.scope.organization.clone());
    let (verb, sql) = if installed {
        ("Install", "DELETE FROM uninstalled_apps WHERE organization_id = $org AND app_id = $1")
    } else {
        ("Uninstall", "INSERT INTO uninstalled_apps VALUES ($org, $1)")
    };
    if app.installed == installed {
        cx.describe(format!("The app \"{id}\" is already {}ed, so nothing changes.", verb.to_lowercase()));
        // After the opposite change, the same call must run again.
        cx.touched([organization.0]);
        return Ok(app);
    }
    cx.tx.run(sql, &[&id])?;
    let sql = "SELECT count(*) FROM uses WHERE organization_id = $org AND used_id = $1 AND stage = 'live'";
    let scenes = count_of(cx.tx.one::<u32>(sql, &[&key])?, "published scene");
    cx.replaced("app", &organization, id);
    cx.went_live([&*key]);
    cx.describe(format!("{verb} the app \"{id}\", whose widgets are in {scenes}."));
    Ok(App { installed, ..app })
}
