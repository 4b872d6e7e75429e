//! The operations on web displays.

use placard_program::checkin::ScreenKind;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Display, NewDisplay, Status, links};
use crate::{
    error::{Kind, Result},
    id::DisplayId,
    operation::{Change, Class, Context, Permission, Spec},
    recycle_bin::Deleted,
};

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Connection {
    id: DisplayId,
    /// To be opened in the screen's browser, in any letter case. It is not shown again.
    connection_url: String,
    status: Status,
}

/// Turns any browser (a smart TV, a tablet, a laptop) into a display. It takes a seat at once. Give the
/// `connectionUrl` to the user to open on that screen; the first browser to open it becomes the display. Next, give
/// it content with set_program if you left out `contentId`, and check it with capture_screenshot.
#[derive(Deserialize, JsonSchema)]
pub struct CreateWebDisplay {
    #[serde(flatten)]
    display: NewDisplay,
    /// Keeps the link working after it has been opened, for kiosks that forget their storage. Whoever opens it last
    /// is the display.
    #[serde(default)]
    reusable: bool,
}

impl Change for CreateWebDisplay {
    const SPEC: Spec = Spec::new(
        Class::Act,
        "create_web_display",
        "Create a web display",
        "POST /v1/web-displays",
        Some(Permission::DisplayCreate),
    )
    .tool();
    type Output = Connection;

    fn run(self, cx: &mut Context) -> Result<Connection> {
        let id = self.display.create(cx, ScreenKind::Web)?;
        cx.describe(format!("Create the web display \"{}\", with a link for its browser.", self.display.name));
        Ok(Connection { connection_url: links::issue(cx, &id, self.reusable)?, id, status: Status::NotConnected })
    }
}

/// Makes a new link for a web display, when the first is lost or the display moves to another browser. Earlier links
/// stop working. The current browser plays on until the new link is opened. Next, give the `connectionUrl` to the user.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct IssueWebDisplayLink {
    /// The web display.
    display_id: DisplayId,
    /// Keeps the link working after it has been opened, for kiosks that forget their storage.
    #[serde(default)]
    reusable: bool,
}

impl Change for IssueWebDisplayLink {
    const SPEC: Spec = Spec::new(
        Class::Act,
        "issue_web_display_link",
        "Make a new link for a web display",
        "POST /v1/web-displays/{displayId}/links",
        Some(Permission::DisplayUpdate),
    )
    .tool()
    .destructive();
    type Output = Connection;

    fn run(self, cx: &mut Context) -> Result<Connection> {
        let Display { id, name, status, .. } = web_display(cx, &self.display_id)?;
        cx.replaced("link", &id, &name);
        cx.reached([id.clone()]);
        cx.describe(format!("Make a new link for \"{name}\". The browser that opens it takes the display over."));
        Ok(Connection { connection_url: links::issue(cx, &id, self.reusable)?, id, status })
    }
}

/// Deletes a web display: its seat is freed, and its browser is cut off and shows a pairing code. The recycle bin
/// keeps it for 30 days. To move a display to another browser, use issue_web_display_link instead.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DeleteWebDisplay {
    /// The web display.
    display_id: DisplayId,
}

impl Change for DeleteWebDisplay {
    const SPEC: Spec = Spec::new(
        Class::Act,
        "delete_web_display",
        "Delete a web display",
        "DELETE /v1/web-displays/{displayId}",
        Some(Permission::DisplayDelete),
    )
    .tool()
    .destructive();
    type Output = Deleted<Display>;

    fn run(self, cx: &mut Context) -> Result<Self::Output> {
        super::deleting::delete(cx, web_display(cx, &self.display_id)?)
    }
}

fn web_display(cx: &Context, id: &DisplayId) -> Result<Display> {
    let display = super::get(cx.tx, id, cx.now)?;
    if display.kind != ScreenKind::Web {
        let message = format!("\"{}\" is a native player, not a web display.", display.name);
        let hint = "A native player has no link. A person can delete it with DELETE /v1/displays/{displayId}.";
        return Err(Kind::NotAWebDisplay.because(message, hint).with("id", id));
    }
    Ok(display)
}
