//! Nacos: a source of settings, and the registry in which the server can be found.

use std::{
    collections::HashMap,
    fs,
    net::SocketAddr,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result, anyhow, bail};
use nacos_sdk::api::{
    config::{ConfigResponse, ConfigService, ConfigServiceBuilder},
    error::Error as SdkError,
    naming::{NamingService, NamingServiceBuilder, ServiceInstance},
    props::ClientProps,
};
use tokio::{
    sync::OnceCell,
    time::{sleep, timeout},
};

use super::{
    Nacos, Resolved, Sources,
    document::{Document, Format},
};

const WAIT: Duration = Duration::from_secs(5);
const PAUSE: Duration = Duration::from_secs(1);

pub struct NacosClient {
    settings: Nacos,
    dir: PathBuf,
    // Once made, each of these reconnects by itself.
    config: OnceCell<ConfigService>,
    naming: OnceCell<NamingService>,
}

/// How the server appears in the registry.
#[derive(Clone)]
pub struct Registration {
    name: String,
    instance: ServiceInstance,
}

impl Registration {
    pub fn new(settings: &Nacos, listening: SocketAddr) -> Result<Self> {
        let (ip, port) = match &settings.advertise_addr {
            Some(address) => (address.host.clone(), address.port.unwrap_or(listening.port())),
            None if listening.ip().is_unspecified() => {
                bail!(
                    "listening on {listening}, the server needs `nacos.advertise_addr` to register"
                )
            }
            None => (listening.ip().to_string(), listening.port()),
        };
        let metadata = [("path", "/graphql"), ("version", env!("CARGO_PKG_VERSION"))];
        let metadata =
            HashMap::from(metadata.map(|(key, value)| (key.to_owned(), value.to_owned())));
        let instance = ServiceInstance { ip, port: port.into(), metadata, ..Default::default() };
        Ok(Self { name: settings.service_name.clone(), instance })
    }
}

impl NacosClient {
    /// `None` unless a server is set. It connects on first use.
    pub fn new(settings: &Nacos, data_dir: &Path) -> Option<Self> {
        (!settings.server.is_empty()).then(|| Self {
            settings: settings.clone(),
            dir: data_dir.join("nacos"),
            config: OnceCell::new(),
            naming: OnceCell::new(),
        })
    }

    /// The settings with the document's, or else with its last good snapshot's, and then why.
    pub async fn load(&self, sources: &Sources) -> Result<(Resolved, Option<anyhow::Error>)> {
        let problem = match self.fetch().await.and_then(|it| sources.resolve(it.as_ref())) {
            Ok(resolved) => return Ok((resolved, None)),
            Err(problem) => problem,
        };
        let snapshot =
            fs::read(self.snapshot()).ok().and_then(|it| serde_json::from_slice(&it).ok());
        match snapshot.filter(|document: &Document| document.name == self.document_name()) {
            Some(document) => Ok((sources.resolve(Some(&document))?, Some(problem))),
            None => Err(problem),
        }
    }

    /// Hands over the settings as they are now and at every valid change. It never ends.
    ///
    /// It asks rather than listens: after an outage the client's pushes take a minute to resume,
    /// and with a listener it answers from a cache that may be stale.
    pub async fn watch(&self, sources: &Sources, mut apply: impl FnMut(Resolved)) {
        let mut last = None;
        while let Some(document) =
            until_it_works("cannot read the Nacos document", || self.fetch()).await
        {
            if last.as_ref() != Some(&document) {
                match sources.resolve(Some(&document)) {
                    Ok(resolved) => {
                        if let Err(error) = self.save_snapshot(&document) {
                            tracing::warn!(%error, "cannot save the Nacos snapshot");
                        }
                        apply(resolved);
                    }
                    Err(error) => {
                        let error = format!("{error:#}");
                        tracing::error!(
                            error,
                            "the Nacos document is refused; the last good one stays"
                        );
                    }
                }
                last = Some(document);
            }
            sleep(PAUSE).await;
        }
    }

    /// Waits for as long as Nacos is down. The client then registers again after each outage.
    pub async fn register(&self, Registration { name, instance }: &Registration) {
        let register = async || {
            let (naming, group) = (self.naming().await?, Some(self.settings.group.clone()));
            self.ask(naming.register_instance(name.clone(), group, instance.clone())).await
        };
        until_it_works("cannot register with Nacos", register).await;
        tracing::info!(name, address = instance.ip_and_port(), "registered with Nacos");
    }

    pub async fn deregister(&self, Registration { name, instance }: Registration) -> Result<()> {
        let Some(naming) = self.naming.get() else { return Ok(()) };
        self.ask(naming.deregister_instance(name, Some(self.settings.group.clone()), instance))
            .await
    }

    /// Makes a round trip to the server.
    pub async fn probe(&self) -> Result<()> {
        let group = Some(self.settings.group.clone());
        self.ask(self.naming().await?.get_service_list(1, 1, group)).await.map(drop)
    }

    async fn fetch(&self) -> Result<Option<Document>> {
        let Some(data_id) = self.settings.data_id.clone() else { return Ok(None) };
        let response =
            self.ask(self.config().await?.get_config(data_id, self.settings.group.clone()));
        Ok(Some(self.document(&response.await?)))
    }

    fn document(&self, response: &ConfigResponse) -> Document {
        let extension = response.data_id().rsplit('.').next().and_then(Format::named);
        let format = extension.or_else(|| Format::named(response.content_type()));
        let (name, text) = (self.document_name(), response.content().clone());
        Document { name, format: format.unwrap_or(Format::Yaml), text }
    }

    fn document_name(&self) -> String {
        let Nacos { namespace, group, data_id, .. } = &self.settings;
        let (namespace, id) = (namespace.as_deref().unwrap_or("public"), data_id.as_deref());
        format!("the Nacos document {namespace}/{group}/{}", id.unwrap_or_default())
    }

    fn snapshot(&self) -> PathBuf {
        self.dir.join("last-good.json")
    }

    fn save_snapshot(&self, document: &Document) -> Result<()> {
        let file = tempfile::NamedTempFile::new_in(self.private_dir()?)?;
        serde_json::to_writer(&file, document)?;
        file.as_file().sync_all()?;
        Ok(file.persist(self.snapshot()).map(drop)?)
    }

    /// What is kept here holds passwords.
    fn private_dir(&self) -> Result<&Path> {
        let mut builder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        let made = builder.recursive(true).create(&self.dir);
        made.with_context(|| format!("cannot create {} (data_dir)", self.dir.display()))?;
        Ok(&self.dir)
    }

    async fn config(&self) -> Result<&ConfigService> {
        let connect = async || {
            let builder = ConfigServiceBuilder::new(self.properties()?);
            let signs_in = self.settings.username.is_some();
            self.ask(if signs_in { builder.enable_auth_plugin_http() } else { builder }.build())
                .await
        };
        self.config.get_or_try_init(connect).await
    }

    async fn naming(&self) -> Result<&NamingService> {
        let connect = async || {
            let builder = NamingServiceBuilder::new(self.properties()?);
            let signs_in = self.settings.username.is_some();
            self.ask(if signs_in { builder.enable_auth_plugin_http() } else { builder }.build())
                .await
        };
        self.naming.get_or_try_init(connect).await
    }

    fn servers(&self) -> String {
        let each = self
            .settings
            .server
            .iter()
            .map(|it| format!("{}:{}", it.host, it.port.unwrap_or(8848)));
        each.collect::<Vec<_>>().join(",")
    }

    fn properties(&self) -> Result<ClientProps> {
        let Nacos { namespace, username, password, .. } = &self.settings;
        let mut properties = ClientProps::new()
            .server_addr(self.servers())
            // The console shows the default namespace as `public`, but its id is empty.
            .namespace(namespace.as_deref().filter(|id| *id != "public").unwrap_or_default())
            .app_name("satchel")
            .cache_dir(self.private_dir()?)
            // Or it could not be built while the server is down. It never caches our document.
            .load_cache_at_start(true)
            .env_first(false);
        if let Some(username) = username {
            let password = password.as_ref().map_or("", |it| it.reveal());
            properties = properties.auth_username(username).auth_password(password);
        }
        Ok(properties)
    }

    /// The client itself would wait without end.
    async fn ask<T>(&self, call: impl Future<Output = Result<T, SdkError>>) -> Result<T> {
        let servers = self.servers();
        match timeout(WAIT, call).await {
            Ok(Ok(answer)) => Ok(answer),
            Ok(Err(SdkError::ConfigNotFound(_))) => Err(anyhow!(
                "{} does not exist (nacos.namespace, nacos.group, nacos.data_id)",
                self.document_name()
            )),
            Ok(Err(why @ (SdkError::ErrResult(_) | SdkError::ErrResponse(..)))) => {
                Err(anyhow!("Nacos refused (nacos.username, nacos.password): {why}"))
            }
            Ok(Err(error)) => {
                Err(anyhow!("cannot reach Nacos at {servers} (nacos.server): {error}"))
            }
            Err(_) => Err(anyhow!("Nacos at {servers} does not answer (nacos.server)")),
        }
    }
}

async fn until_it_works<T, F: Future<Output = Result<T>>>(
    what: &str,
    attempt: impl Fn() -> F,
) -> T {
    let mut told = false;
    loop {
        match attempt().await {
            Ok(value) => return value,
            Err(error) if !std::mem::replace(&mut told, true) => tracing::warn!(%error, "{what}"),
            Err(_) => {}
        }
        sleep(PAUSE).await;
    }
}
