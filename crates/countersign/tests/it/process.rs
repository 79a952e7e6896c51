//! The real binary: its commands, its servers, and the HTTP API.
//!
//! ```ignore
//! let cli = world.cli().await;
//! let server = cli.serve().await;
//! let api = server.api(&cli.token(ANA, "run,approve").await);
//! let run = api.post("runs?wait=true", json!({"message": "Hello"})).await.ok();
//! ```

use std::path::{Path, PathBuf};
use std::process::Stdio;

use countersign_world::http::Api;
use countersign_world::{World, parse, soon};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines};
use tokio::process::{Child, ChildStdout, Command};

/// Runs `countersign` in a folder, on the store in `data` under it, and with none of the
/// developer's own environment.
#[derive(Clone)]
pub struct Cli {
    folder: PathBuf,
    variables: Vec<(String, String)>,
}

pub trait HasCli {
    /// On this world's store. Its model plays what [`Cli::script`] gives it.
    async fn cli(&self) -> Cli;
}

impl HasCli for World {
    async fn cli(&self) -> Cli {
        let scenarios = self.path("scenarios");
        std::fs::create_dir_all(&scenarios).unwrap();
        self.configure(&json!({"providers": {"main": {"scenarios": scenarios}}}).to_string()).await;
        let cli = Cli::new(&self.path(""));
        self.postgres.iter().fold(cli, |cli, it| cli.with("COUNTERSIGN_DATABASE", &it.url))
    }
}

impl Cli {
    pub fn new(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), variables: Vec::new() }.with("COUNTERSIGN_DATA", "data")
    }

    pub fn with(mut self, variable: &str, value: &str) -> Self {
        self.variables.push((variable.to_owned(), value.to_owned()));
        self
    }

    /// A server reads its scripts when it first needs one.
    pub fn script(&self, request: &str, steps: &str) {
        let name: String = request.chars().filter(char::is_ascii_alphanumeric).collect();
        let scenario = json!({"request": request, "script": parse(steps)});
        self.write(&format!("scenarios/{name}.yaml"), &scenario.to_string());
    }

    pub fn write(&self, path: &str, text: &str) {
        let path = self.folder.join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        std::fs::read_to_string(self.folder.join(path)).unwrap()
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_countersign"));
        command.args(arguments).current_dir(&self.folder).kill_on_drop(true);
        command.env_clear().env("HOME", &self.folder).envs(self.variables.clone());
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        command
    }

    /// What it prints. It must succeed.
    pub async fn ok(&self, arguments: &[&str]) -> String {
        self.pipe(arguments, "").await
    }

    pub async fn json(&self, arguments: &[&str]) -> Value {
        let printed = self.ok(&[arguments, &["--json"]].concat()).await;
        serde_json::from_str(&printed).unwrap_or_else(|error| panic!("{error}:\n{printed}"))
    }

    /// What it prints, given `input`. It must succeed.
    pub async fn pipe(&self, arguments: &[&str], input: &str) -> String {
        let Printed { success, out, errors } = self.run(arguments, input).await;
        assert!(success, "{arguments:?} failed:\n{out}{errors}");
        out
    }

    /// Standard output, then standard error. It must fail, and say why.
    pub async fn fails(&self, arguments: &[&str]) -> String {
        let Printed { success, out, errors } = self.run(arguments, "").await;
        assert!(!success && !errors.is_empty(), "{arguments:?} did not fail:\n{out}{errors}");
        out + &errors
    }

    pub async fn run(&self, arguments: &[&str], input: &str) -> Printed {
        let mut child = self.command(arguments).stderr(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).await.unwrap();
        let output = soon(child.wait_with_output()).await.unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        let (out, errors) = (text(output.stdout), text(output.stderr));
        println!("$ countersign {}\n{out}{errors}", arguments.join(" "));
        Printed { success: output.status.success(), out, errors }
    }

    pub async fn token(&self, user: &str, scopes: &str) -> String {
        self.ok(&["token", user, "--scope", scopes]).await.trim_end().to_owned()
    }

    pub async fn serve(&self) -> Server {
        self.listen(&["serve"]).await
    }

    /// Starts `serve`, `sandbox` or `demo` on a free port.
    pub async fn listen(&self, arguments: &[&str]) -> Server {
        Server::start(self.command(arguments)).await
    }
}

pub struct Printed {
    pub success: bool,
    pub out: String,
    pub errors: String,
}

/// Killed when dropped.
pub struct Server {
    pub url: String,
    /// What it prints after its address.
    pub lines: Lines<BufReader<ChildStdout>>,
    child: Child,
}

impl Server {
    pub async fn start(mut command: Command) -> Self {
        command.args(["--listen", "127.0.0.1:0"]).stdout(Stdio::piped()).kill_on_drop(true);
        let mut child = command.spawn().unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
        let first = soon(lines.next_line()).await.unwrap().expect("it did not start");
        Self { url: first.strip_prefix("listening on ").unwrap().to_owned(), lines, child }
    }

    /// Sends it a signal, such as `STOP`.
    pub async fn signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.child.id().unwrap());
        assert!(Command::new("sh").args(["-c", &kill]).status().await.unwrap().success());
    }

    /// Waits for it to stop by itself.
    pub async fn exit(mut self) -> std::process::ExitStatus {
        soon(self.child.wait()).await.unwrap()
    }

    /// As `kill -9` does.
    pub async fn kill(mut self) {
        self.child.kill().await.unwrap();
    }

    pub fn api(&self, token: &str) -> Api {
        Api { url: self.url.clone(), token: token.to_owned() }
    }
}
