use std::{
    fs,
    io::{BufRead, BufReader},
    path::{Path, PathBuf},
    process::{Child, Command, ExitStatus, Output, Stdio},
};

use tempfile::TempDir;

use super::*;

pub const BINARY: &str = env!("CARGO_BIN_EXE_satchel");

/// A directory with settings, in which commands and a server can be run.
pub struct Server {
    pub dir: TempDir,
    pub settings: Vec<(String, String)>,
    /// A command that the binary is started through.
    wrapper: Vec<String>,
    pub base: String,
    /// What the last start printed before it listened.
    pub greeting: String,
    process: Option<Child>,
}

pub fn start() -> (Server, Client) {
    start_with(&[])
}

/// On the back ends that the suite is run for.
pub fn start_with(settings: &[(&str, &str)]) -> (Server, Client) {
    start_on(&chosen_backends(), settings)
}

pub fn start_on(backends: &str, settings: &[(&str, &str)]) -> (Server, Client) {
    let mut server = Server::on(backends, settings);
    let client = server.launch();
    (server, client)
}

impl Server {
    /// With every part embedded.
    pub fn new(settings: &[(&str, &str)]) -> Self {
        Self::on("", settings)
    }

    pub fn on(backends: &str, settings: &[(&str, &str)]) -> Self {
        let mut server = Self {
            dir: tempfile::tempdir().unwrap(),
            settings: Vec::new(),
            wrapper: Vec::new(),
            base: String::new(),
            greeting: String::new(),
            process: None,
        };
        backends.split(',').flat_map(settings_for).for_each(|(key, value)| server.set(key, &value));
        let defaults = [("listen", "127.0.0.1:0"), ("jobs.retry_delay", "20ms")];
        defaults.iter().chain(settings).for_each(|(key, value)| server.set(key, value));
        server
    }

    /// Starts it with one organization, and waits until every part is in service.
    pub fn launch(&mut self) -> Client {
        let key = self.create_organization("School");
        self.start();
        blocking(async || self.client(&key).wait_until_ready().await);
        self.client(&key)
    }

    /// From now on the binary runs with mounts of its own, after this shell command.
    pub fn wrap(&mut self, set_up: &str) {
        let script = format!("{set_up} && exec \"$0\" \"$@\"");
        self.wrapper =
            ["unshare", "--map-root-user", "--mount", "sh", "-c", &script].map(Into::into).into();
    }

    pub fn run_under(&mut self, command: &[&str]) {
        self.wrapper = command.iter().map(ToString::to_string).collect();
    }

    /// Another node with the same settings and a data directory of its own. It is not started.
    pub fn sibling(&self) -> Self {
        let mut sibling = Self::new(&[]);
        sibling.settings.clone_from(&self.settings);
        sibling
    }

    pub fn node_id(&self) -> String {
        fs::read_to_string(self.path("data/node-id")).unwrap().trim().to_owned()
    }

    /// Runs a command that must fail, and gives its output and then its complaint.
    #[track_caller]
    pub fn fail(&self, arguments: &[&str]) -> String {
        let output = self.command().args(arguments).output().unwrap();
        assert_eq!(output.status.code(), Some(1), "{arguments:?}: {output:?}");
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    }

    pub fn setting(&self, key: &str) -> Option<&str> {
        self.settings.iter().rfind(|(own, _)| own == key).map(|(_, value)| &**value)
    }

    pub fn set(&mut self, key: &str, value: &str) {
        self.settings.push((key.into(), value.into()));
    }

    pub fn command(&self) -> Command {
        let mut words = self.wrapper.iter().map(String::as_str).chain([BINARY]);
        let mut command = Command::new(words.next().unwrap());
        command.args(words).current_dir(self.dir.path()).env("XDG_CACHE_HOME", self.path("cache"));
        for (name, _) in std::env::vars().filter(|(name, _)| name.starts_with("SATCHEL_")) {
            command.env_remove(name);
        }
        for (key, value) in &self.settings {
            command.env(format!("SATCHEL_{}", key.replace('.', "__").to_uppercase()), value);
        }
        command
    }

    /// Runs a command that must succeed, and gives its output.
    #[track_caller]
    pub fn run(&self, arguments: &[&str]) -> String {
        let Output { status, stdout, stderr } = self.command().args(arguments).output().unwrap();
        assert!(status.success(), "{arguments:?}: {}", String::from_utf8_lossy(&stderr));
        String::from_utf8(stdout).unwrap()
    }

    pub fn create_organization(&self, name: &str) -> String {
        let created: Value = self.run(&["org", "create", name, "--json"]).parse().unwrap();
        created["apiKey"].text().to_owned()
    }

    pub fn client(&self, key: &str) -> Client {
        Client::new(&self.base, key)
    }

    pub fn other_organization(&self) -> Client {
        self.client(&self.create_organization("Other school"))
    }

    pub fn start(&mut self) {
        let log = fs::File::options().append(true).create(true).open(self.path("log")).unwrap();
        let mut command = self.command();
        let process = command.arg("serve").stdout(Stdio::piped()).stderr(log).spawn().unwrap();
        let output = self.process.insert(process).stdout.take().unwrap();
        self.greeting.clear();
        for line in BufReader::new(output).lines().map(Result::unwrap) {
            if let Some(base) = line.strip_prefix("Listening on ") {
                return base.clone_into(&mut self.base);
            }
            self.greeting += &(line + "\n");
        }
        panic!("the server did not start");
    }

    /// Starts it again, on another port, to which the client is pointed.
    pub fn restart(&mut self, client: &mut Client) {
        self.kill();
        self.start();
        *client = self.client(&client.key);
    }

    pub fn kill(&mut self) {
        if let Some(mut process) = self.process.take() {
            process.kill().unwrap();
            process.wait().unwrap();
        }
    }

    pub fn pid(&self) -> u32 {
        self.process.as_ref().unwrap().id()
    }

    pub fn ask_to_stop(&self) {
        let pid = rustix::process::Pid::from_child(self.process.as_ref().unwrap());
        rustix::process::kill_process(pid, rustix::process::Signal::TERM).unwrap();
    }

    pub async fn exit_status(&mut self) -> ExitStatus {
        let process = self.process.as_mut().unwrap();
        eventually("the server stops", async || process.try_wait().unwrap().is_some()).await;
        self.process.take().unwrap().wait().unwrap()
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.dir.path().join(relative)
    }

    pub fn log(&self) -> String {
        fs::read_to_string(self.path("log")).unwrap_or_default()
    }

    pub fn spool_files(&self) -> Vec<PathBuf> {
        files_below(&self.path("data/uploads"))
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.kill();
        let log = self.log();
        if std::thread::panicking() {
            let notable =
                log.lines().filter(|line| !line.contains("http::trace") && !line.contains("DEBUG"));
            eprintln!("server log:\n{}", notable.take(60).collect::<Vec<_>>().join("\n"));
        } else if let Some(at) = log.find("panicked") {
            panic!("the server {:.500}", &log[at..]);
        }
    }
}

pub fn files_below(dir: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(dir).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_below(&path) } else { vec![path] }).collect()
}

pub fn flip_bit(path: &Path, at: usize) {
    let mut bytes = fs::read(path).unwrap();
    bytes[at] ^= 1;
    fs::write(path, bytes).unwrap();
}
