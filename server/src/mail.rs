//! Email, through the operator's SMTP relay.

use std::time::Duration;

use anyhow::{Context, bail, ensure};
use clap::{Args, ValueEnum};
use lettre::{
    AsyncSmtpTransport, AsyncTransport, Message, Tokio1Executor,
    message::{
        Mailbox,
        header::{ContentType, HeaderName, HeaderValue},
    },
};
use url::{Host, Url};

use crate::error::{Error, Kind, Result};

const TIME: Duration = Duration::from_secs(30);
const TLS_PORT: u16 = 465;

/// The options for email.
#[derive(Clone, Debug, Args)]
pub struct MailSettings {
    /// The SMTP server that sends notifications [default port: 587, or 465 for `tls`, or 25 for `none`]
    #[arg(long, value_name = "HOST[:PORT]")]
    pub smtp_relay: Option<String>,
    /// The sender, such as "Placard <signs@example.org>"
    #[arg(long, value_name = "ADDRESS")]
    pub smtp_from: Option<Mailbox>,
    /// How the connection is encrypted [default: `tls` on port 465, `none` to this machine, else `starttls`]
    #[arg(long, value_name = "MODE")]
    pub smtp_tls: Option<Encryption>,
    /// The name with which to sign in [default: the sender's address]
    #[arg(long, value_name = "NAME")]
    pub smtp_user: Option<String>,
    /// Its password; other users of the machine can read a command line, so prefer the variable or the file
    #[arg(long, value_name = "PASSWORD", hide_env_values = true, hide_default_value = true)]
    pub smtp_password: Option<String>,
}

/// How the connection to the relay is encrypted.
#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Encryption {
    /// After the greeting; a relay that does not offer it is refused
    Starttls,
    /// From the start
    Tls,
    /// Not at all
    None,
}

pub struct Mailer(Option<(AsyncSmtpTransport<Tokio1Executor>, Mailbox)>);

/// One message in plain text. `id` is the same at each try.
pub struct Letter<'a> {
    pub id: &'a str,
    pub to: &'a [String],
    pub subject: &'a str,
    pub text: &'a str,
}

impl Mailer {
    pub fn new(settings: &MailSettings) -> anyhow::Result<Self> {
        type Transport = AsyncSmtpTransport<Tokio1Executor>;
        let MailSettings { smtp_relay, smtp_from, smtp_tls, smtp_user, smtp_password } = settings.clone();
        let Some(relay) = smtp_relay else { return Ok(Self(None)) };
        let from = smtp_from.context("--smtp-relay needs --smtp-from, the address that notifications come from")?;
        ensure!(smtp_user.is_none() || smtp_password.is_some(), "--smtp-user needs --smtp-password");
        let url = Url::parse(&format!("smtp://{relay}")).ok().filter(|_| !relay.contains(['/', '@']));
        let (host, port) = match url.as_ref().and_then(|url| Some((url.host()?, url.port()))) {
            Some((Host::Ipv6(address), port)) => (address.to_string(), port),
            Some((host, port)) => (host.to_string(), port),
            None => bail!("--smtp-relay is a host and perhaps a port, such as smtp.example.org:587"),
        };
        let is_local = host == "localhost" || host.parse::<std::net::IpAddr>().is_ok_and(|ip| ip.is_loopback());
        let usual = match port {
            Some(TLS_PORT) => Encryption::Tls,
            _ if is_local => Encryption::None,
            _ => Encryption::Starttls,
        };
        let mut builder = match smtp_tls.unwrap_or(usual) {
            Encryption::Starttls => Transport::starttls_relay(&host)?,
            Encryption::Tls => Transport::relay(&host)?,
            Encryption::None => Transport::builder_dangerous(&host),
        };
        if let Some(port) = port {
            builder = builder.port(port);
        }
        if let Some(password) = smtp_password {
            builder = builder.credentials((smtp_user.unwrap_or_else(|| from.email.to_string()), password).into());
        }
        // One mistyped address must not keep the others from being told.
        Ok(Self(Some((builder.allow_partial_recipients(true).build(), from))))
    }

    /// Fails unless the server can send email.
    pub fn require(&self) -> Result<&(AsyncSmtpTransport<Tokio1Executor>, Mailbox)> {
        let hint = "Start the server with --smtp-relay and --smtp-from, or deliver to a `url` instead.";
        self.0
            .as_ref()
            .ok_or_else(|| Error::invalid("emails", "The server has no SMTP relay to send email with.", hint))
    }

    pub async fn send(&self, letter: Letter<'_>) -> Result<()> {
        let (transport, from) = self.require()?;
        let automatic = HeaderValue::new(HeaderName::new_from_ascii_str("Auto-Submitted"), "auto-generated".into());
        let mut message = Message::builder()
            .message_id(Some(format!("<{}@{}>", letter.id, from.email.domain())))
            .from(from.clone())
            // A mail reader would decode a name that is spelt like an encoded word.
            .subject(letter.subject.replace(char::is_control, " ").replace("=?", "=\u{200b}?"))
            .raw_header(automatic)
            .header(ContentType::TEXT_PLAIN);
        for address in letter.to {
            message = message.to(Mailbox::new(None, address.parse().map_err(Error::internal)?));
        }
        let message = message.body(letter.text.to_owned()).map_err(Error::internal)?;
        let cause = match tokio::time::timeout(TIME, transport.send(message)).await {
            Ok(Ok(_)) => return Ok(()),
            Ok(Err(error)) => error.to_string(),
            Err(_) => "it took too long".into(),
        };
        Err(Kind::Unavailable.because(format!("The SMTP relay did not take it: {cause}."), "Check the --smtp options."))
    }
}
