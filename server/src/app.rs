//! Assembles the server: the operation table, the jobs and the doors.

use std::{
    fs,
    net::{IpAddr, Ipv4Addr, SocketAddr},
    path::PathBuf,
    sync::Arc,
    time::Duration,
};

use anyhow::Context;
use axum::serve::ListenerExt;
use tokio::net::{TcpListener, TcpSocket};
use tokio_util::sync::CancellationToken;

use crate::{
    access,
    blobs::Blobs,
    checkin::Screens,
    clock::{Clock, Time},
    converter::Converter,
    data_folder::{DATABASE, DataFolder, PUBLIC_URL, write_secret},
    db::{Db, Scope, Tx},
    demo, displays,
    error::Result,
    fleet, http,
    id::AccountId,
    jobs, mcp, media,
    operation::{Door, Entry, ListAudit, Pipeline, replay},
    outbound::Outbound,
    portal,
    presence::{self, Presence},
    programs, scenes,
    services::Services,
    settings::Settings,
    studio::Studio,
    tallies::Tallies,
    wake::Wakes,
};

const TIDY_EVERY: Duration = Duration::from_mins(30);
/// How long requests that are under way get to finish when the server stops.
const LAST_REQUESTS: Duration = Duration::from_secs(5);

fn table() -> Vec<Entry> {
    let features = [
        access::operations,
        scenes::operations,
        media::operations,
        crate::data::operations,
        displays::operations,
        programs::operations,
        programs::takeovers::operations,
        programs::emergencies::operations,
        fleet::operations,
        fleet::telling::operations,
        crate::reviews::operations,
        crate::restoring::operations,
    ];
    features.into_iter().flat_map(|operations| operations()).chain([Entry::query::<ListAudit>()]).collect()
}

/// A server that has its data and its port, and is ready to run.
pub struct Server {
    pipeline: Arc<Pipeline>,
    listener: TcpListener,
    address: SocketAddr,
    data: DataFolder,
}

impl Server {
    /// Opens the data folder and the port. The first start creates an organization and writes its owner's key.
    pub async fn open(settings: &Settings, clock: Clock) -> anyhow::Result<Self> {
        let data = DataFolder::open(settings.data.as_deref())?;
        let listener = listen(settings.listen).with_context(|| format!("cannot listen on {}", settings.listen))?;
        let address = listener.local_addr()?;
        let db = Db::open(&data.file(DATABASE))?;
        let services = Services {
            blobs: Blobs::open(&data.file("blobs"), db.clone(), clock.clone())?,
            presence: Arc::new(Presence::new(db.clone(), clock.clone(), fleet::chronicle)),
            browser: placard_browser::Browser {
                chromium: settings.chromium.clone(),
                time: Duration::from_secs(settings.limits.max_snapshot_seconds),
            },
            tallies: Tallies::default(),
            studio: Studio::new(settings.limits.picture_cache_bytes),
            public_url: settings
                .public_url
                .clone()
                .map_or_else(|| format!("http://{}", on_lan(address)).parse(), Ok)?,
            converter: Converter::new(
                settings.intake_program.clone().map_or_else(std::env::current_exe, Ok)?,
                settings.limits.clone(),
            ),
            last_uses: crate::last_uses::LastUses::new(db.clone(), clock.clone()),
            outbound: Outbound::new(&settings.allow_fetch, settings.trust_authority.as_deref())?,
            mailer: crate::mail::Mailer::new(&settings.mail)?,
            alerting: settings.alerting,
            limits: settings.limits.clone(),
            trusted_proxies: settings.trusted_proxy.clone(),
            allowed_origins: settings.allow_origin.clone(),
            weather_url: settings.weather_url.clone(),
            wakes: Wakes::default(),
            stopping: CancellationToken::new(),
            db,
            clock,
        };
        let server = Self { pipeline: Arc::new(Pipeline::new(Arc::new(services), table())), listener, address, data };
        write_secret(&server.data.file(PUBLIC_URL), &server.url(""))?;
        if server.pipeline.services.db.read(access::organizations::all).await?.is_empty() {
            server.create_organization("My organization", server.owner_key_file()).await?;
        }
        Ok(server)
    }

    /// Creates an organization. Its owner's key is in `key_file` before it exists, so a crash cannot lose the key.
    pub async fn create_organization(&self, name: &str, key_file: PathBuf) -> anyhow::Result<()> {
        let (services, name) = (&self.pipeline.services, name.to_owned());
        let now = services.clock.now();
        let create = move |tx: Tx| {
            let (scope, owner) = found(tx, &name, now)?;
            let key = access::keys::for_owner(tx.within(&scope), &owner, now)?;
            Ok(write_secret(&key_file, &key)?)
        };
        Ok(services.db.write(create).await?)
    }

    /// A new set-up link for the first organization, for as long as no owner of it can sign in.
    pub async fn setup_link(&self) -> anyhow::Result<Option<String>> {
        let now = self.pipeline.services.clock.now();
        let issue = move |tx: Tx| {
            let first = access::organizations::all(tx)?.into_iter().next();
            first.map_or(Ok(None), |(id, ..)| access::joining::setup_link(tx, &id, now))
        };
        Ok(self.pipeline.services.db.write(issue).await?.map(|path| self.url(&path)))
    }

    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// The public address of a path such as `mcp`.
    pub fn url(&self, path: &str) -> String {
        self.pipeline.services.url(path)
    }

    /// The file that holds the first organization's owner key.
    pub fn owner_key_file(&self) -> PathBuf {
        self.data.file("owner.key")
    }

    /// Adds the example content unless it has been added before, and gives the link of its web display.
    pub async fn demo(&self) -> anyhow::Result<String> {
        let file = self.data.file("demo.link");
        if !file.exists() {
            let key = fs::read_to_string(self.owner_key_file()).context("the demo needs owner.key")?;
            let caller = access::authenticate(&self.pipeline.services, Some(key.trim()), Door::Cli).await?;
            let link = tokio::select! {
                link = demo::install(&self.pipeline, caller) => link.context("cannot add the demo")?,
                () = media::work(&self.pipeline.services) => unreachable!("only a server that runs is stopped"),
            };
            write_secret(&file, link.strip_prefix(&self.url("")).unwrap_or(&link))?;
        }
        Ok(self.url(fs::read_to_string(file)?.trim()))
    }

    /// Serves until `stop` completes.
    pub async fn run(self, stop: impl Future<Output = ()>) -> anyhow::Result<()> {
        let services = &*self.pipeline.services;
        let heartbeat = fleet::outages::Heartbeat::start(services).await?;
        let screens = Arc::new(Screens::new(self.pipeline.services.clone()));
        let router = http::router(
            &self.pipeline,
            screens.clone(),
            mcp::routes(&self.pipeline).merge(portal::routes(&self.pipeline)),
        );
        let listener = self.listener.tap_io(|stream| stream.set_nodelay(true).unwrap_or_default());
        let serve = axum::serve(listener, router.into_make_service_with_connect_info::<SocketAddr>())
            .with_graceful_shutdown(services.stopping.clone().cancelled_owned());
        let until_stopped = async {
            stop.await;
            services.stopping.cancel();
            tokio::time::sleep(LAST_REQUESTS).await;
        };
        let serving = async {
            tokio::select! {
                served = serve => served,
                () = until_stopped => Ok(()),
            }
        };
        let (served, ..) = tokio::join!(
            serving,
            media::work(services),
            crate::data::work(services),
            fleet::matching::work(&self.pipeline.services),
            programs::takeovers::work(services),
            fleet::telling::work(services),
            jobs::repeat(services, presence::SAVE_EVERY, || fleet::outages::watch(services, &heartbeat)),
            fleet::plays::work(services),
            jobs::repeat(services, TIDY_EVERY, || tidy(services, &screens)),
            screens.upkeep.work(),
        );
        services.presence.save().await?;
        heartbeat.beat(services).await?;
        screens.upkeep.save().await?;
        Ok(served?)
    }
}

/// Creates an organization with all that a new one has, and gives its scope and its owner's account.
pub(crate) fn found(tx: Tx, name: &str, now: Time) -> Result<(Scope, AccountId)> {
    let (scope, owner) = access::organizations::create(tx, name, now)?;
    programs::emergencies::add_ready_made(tx.within(&scope), now)?;
    Ok((scope, owner))
}

/// Deletes what has expired, and the files that nothing needs.
async fn tidy(services: &Services, screens: &Screens) -> Result<()> {
    let now = services.clock.now();
    let sweeps = [replay::sweep, displays::pairing::sweep, fleet::commands::sweep, programs::takeovers::sweep];
    services.db.write(move |tx| sweeps.iter().try_for_each(|sweep| sweep(tx, now))).await?;
    services.db.write(move |tx| crate::recycle_bin::sweep(tx, now)).await?;
    services.db.write(move |tx| access::mcp_sessions::sweep(tx, now)).await?;
    services.db.write(move |tx| access::sign_ins::sweep(tx, now)).await?;
    crate::reviews::sweep(services).await?;
    services.db.write(move |tx| fleet::telling::sweep(tx, now)).await?;
    fleet::sweep_history(services).await?;
    services.db.write(move |tx| access::oauth::sweep(tx, now)).await?;
    fleet::captures::sweep(services).await?;
    screens.upkeep.save().await?;
    services.blobs.collect().await
}

/// A listener whose queue has room for a fleet that reconnects all at once.
fn listen(address: SocketAddr) -> std::io::Result<TcpListener> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind(address)?;
    socket.listen(8192)
}

/// The address at which other machines reach a listener.
fn on_lan(listening: SocketAddr) -> SocketAddr {
    let lan = || local_ip_address::local_ip().unwrap_or(IpAddr::V4(Ipv4Addr::LOCALHOST));
    if listening.ip().is_unspecified() { SocketAddr::new(lan(), listening.port()) } else { listening }
}
