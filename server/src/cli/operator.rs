//! What the server's operator does on its machine, whether or not the server runs.

use std::{fs, path::PathBuf, process::ExitCode};

use anyhow::{Context, anyhow};
use clap::{Args, Subcommand};

use crate::{
    Clock,
    access::{
        joining, organizations,
        people::{self, Email, Occasion},
    },
    app,
    data_folder::{self, DATABASE, PUBLIC_URL},
    db::{Db, Tx},
    error::{Error, Kind, Result},
    id::{CorrelationId, OrganizationId},
    operation::{Door, Name},
};

#[derive(Args)]
pub struct Data {
    /// The server's data folder [default: `placard` in your user's data folder]
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
}

#[derive(Subcommand)]
pub enum Organization {
    /// Add an organization, and print the link with which its owner sets it up
    Create {
        /// What people call it
        name: String,
        #[command(flatten)]
        data: Data,
    },
    /// List the organizations
    List(Data),
    /// Print a new set-up link for an organization that has not been set up
    SetupLink {
        /// Its id, as `list` prints it
        id: String,
        #[command(flatten)]
        data: Data,
    },
}

impl Data {
    /// Runs `work` with the server's public URL, and prints its lines. It leaves the folder's lock to the server:
    /// the database keeps two processes apart by itself.
    #[tokio::main(flavor = "current_thread")]
    async fn run(
        self,
        work: impl FnOnce(Tx, &str, Occasion) -> Result<Vec<String>> + Send + 'static,
    ) -> anyhow::Result<ExitCode> {
        let folder = data_folder::path(self.data.as_deref())?;
        let no_server = || format!("cannot read a server's data in {}; name its folder with --data", folder.display());
        let root = fs::read_to_string(folder.join(PUBLIC_URL)).with_context(no_server)?;
        let occasion =
            Occasion { door: Door::Cli, correlation_id: CorrelationId::generate(), now: Clock::default().now() };
        let lines = Db::open(&folder.join(DATABASE))?.write(move |tx| work(tx, root.trim(), occasion)).await;
        println!("{}", lines.map_err(|Error { message, hint, .. }| anyhow!("{message} {hint}"))?.join("\n"));
        Ok(ExitCode::SUCCESS)
    }

    pub fn reset_password(self, email: String) -> anyhow::Result<ExitCode> {
        self.run(move |tx, root, occasion| {
            Ok(vec![format!("Reset link: {root}{}", people::reset_link(tx, &Email::typed(&email)?, &occasion)?)])
        })
    }
}

impl Organization {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        match self {
            Self::Create { name, data } => data.run(move |tx, root, occasion| {
                let id = app::found(tx, &Name::typed(&name)?, occasion.now)?.0.organization;
                Ok(vec![format!("Organization: {id}"), setup_line(tx, root, &id, &occasion)?])
            }),
            Self::List(data) => data.run(|tx, _, _| {
                let line = |(id, name, waits)| format!("{id}  {name}{}", if waits { "  (not set up)" } else { "" });
                Ok(organizations::all(tx)?.into_iter().map(line).collect())
            }),
            Self::SetupLink { id, data } => {
                data.run(move |tx, root, occasion| Ok(vec![setup_line(tx, root, &OrganizationId(id), &occasion)?]))
            }
        }
    }
}

fn setup_line(tx: Tx, root: &str, id: &OrganizationId, occasion: &Occasion) -> Result<String> {
    let hint = "`placard organization list` tells which do. For a lost password, run `placard reset-password`.";
    let none = || Kind::NotFound.because(format!("No organization {id} waits to be set up."), hint);
    Ok(format!("Set-up link: {root}{}", joining::setup_link(tx, id, occasion.now)?.ok_or_else(none)?))
}
