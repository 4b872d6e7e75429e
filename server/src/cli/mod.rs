//! The command line.

mod files;
mod operator;
mod serve;

use std::process::ExitCode;

use clap::Parser;
use tracing_subscriber::EnvFilter;

use crate::settings::Settings;

/// Open-source digital signage: the server, and tools for scene files.
#[derive(Parser)]
#[command(name = "placard", version)]
enum Command {
    /// Run the server
    Serve(Box<Settings>),
    /// Draw a scene file as a picture, with no server
    Render(files::Render),
    /// Check a scene file, with no server
    Validate(files::Validate),
    /// Add or list the organizations of the server on this machine
    #[command(subcommand)]
    Organization(operator::Organization),
    /// Print a link that sets a new password once, for the server on this machine
    ResetPassword {
        /// What the person signs in with
        email: String,
        #[command(flatten)]
        data: operator::Data,
    },
    /// Convert an upload, for a server
    #[command(hide = true)]
    Intake { order: String },
}

/// Runs `placard`.
pub fn main() -> ExitCode {
    let command = placard_options::parse();
    let filter = EnvFilter::try_from_default_env().unwrap_or_else(|_| "error,placard=info".into());
    tracing_subscriber::fmt().with_env_filter(filter).with_ansi(false).with_writer(std::io::stderr).init();
    let outcome = match command {
        Command::Serve(settings) => serve::run(&settings).map(|()| ExitCode::SUCCESS),
        Command::Render(render) => render.run(),
        Command::Validate(validate) => validate.run(),
        Command::Organization(organization) => organization.run(),
        Command::ResetPassword { email, data } => data.reset_password(email),
        Command::Intake { order } => crate::converter::obey(&order).map(|()| ExitCode::SUCCESS),
    };
    outcome.unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::FAILURE
    })
}
