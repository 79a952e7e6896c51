//! The configuration as files, and its versions.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::{Args, Subcommand};
use countersign::config::{self, Problems, Warnings};
use countersign::{Applied, Error, Revision, Setup, ToolCheck};

use crate::cli::{As, Global};
use crate::paging::{Pages, say_if_more};
use crate::screen::{self, count, say};

#[derive(Args)]
pub struct Folder {
    dir: PathBuf,
    /// Do not check tools against Business Central
    #[arg(long)]
    offline: bool,
    #[command(flatten)]
    user: As,
}

#[derive(Subcommand)]
pub enum Command {
    /// Start a configuration folder from templates, or add templates to one
    Init {
        dir: PathBuf,
        /// One or more, such as books,payables
        #[arg(long, value_name = "NAME", value_delimiter = ',', long_help = templates())]
        template: Vec<String>,
    },
    /// Check a configuration folder, and change nothing
    Check(Folder),
    /// Put a configuration folder in force
    Apply(Folder),
    /// Write the configuration to a folder
    Export {
        dir: PathBuf,
        /// An earlier version
        #[arg(long, value_name = "N")]
        version: Option<u64>,
    },
    /// Add permission set XML or Microsoft's MCP configuration JSON to the configuration
    Import {
        file: PathBuf,
        /// Print it as YAML for a configuration folder, and change nothing
        #[arg(long)]
        print: bool,
        #[command(flatten)]
        user: As,
    },
    /// The configuration's versions, with author and difference
    History(Pages),
    /// Put an earlier version of the configuration in force again
    Restore {
        version: u64,
        #[command(flatten)]
        user: As,
    },
    /// Take back what one version of the configuration changed, and keep later changes
    Revert {
        version: u64,
        #[command(flatten)]
        user: As,
    },
}

fn templates() -> String {
    let each = config::TEMPLATES.iter().map(|it| format!("\n{}: {}", it.name, it.summary));
    let default = config::TEMPLATES[0].name;
    format!(
        "One or more, such as books,payables. The default is {default}.{}",
        String::from_iter(each)
    )
}

/// With `--json`, the problems that a configuration is refused for are printed as data too.
pub async fn run(global: &Global, command: Command) -> Result<()> {
    let Err(error) = perform(global, command).await else { return Ok(()) };
    let problems = match error.downcast_ref() {
        Some(Error::Configuration(problems)) => Some(problems),
        _ => error.downcast_ref::<Problems>(),
    };
    if let Some(problems) = problems.filter(|_| global.json) {
        screen::json(&serde_json::json!({"problems": problems}))?;
    }
    Err(error)
}

async fn perform(global: &Global, command: Command) -> Result<()> {
    match command {
        Command::Init { dir, template } => {
            let templates = template.iter().map(|name| config::template(name.trim()));
            let templates: Vec<_> = templates.collect::<Result<_, _>>().map_err(Problems::from)?;
            config::init(&dir, &templates)?.iter().try_for_each(|note| say!("{note}"))?;
            Ok(say!(
                "Fill in each value that begins with YOUR-, then run: {} apply {}",
                global.program(),
                screen::word(&dir.to_string_lossy())
            )?)
        }
        Command::Check(folder) => {
            let loaded = config::load(&folder.dir)?;
            let setup = folder.setup(global).await?;
            let warnings = match folder.offline {
                true => setup.verify_offline(&loaded),
                false => setup.verify(&loaded).await?,
            };
            if global.json {
                return Ok(screen::json(&Warnings::of(&warnings))?);
            }
            warnings.iter().for_each(screen::warn);
            let tools: usize =
                loaded.config.tool_configurations.values().map(|it| it.tools.len()).sum();
            Ok(say!(
                "The configuration is valid: {}, {}.",
                count(loaded.config.agents.len(), "agent"),
                count(tools, "tool")
            )?)
        }
        Command::Apply(folder) => {
            let loaded = config::load(&folder.dir)?;
            let tool_check = if folder.offline { ToolCheck::Skip } else { ToolCheck::All };
            let revision = Revision { loaded, based_on: None, tool_check };
            show(global, &folder.setup(global).await?.apply(revision).await?)
        }
        Command::Export { dir, version } => {
            let (version, config) =
                global.open().await?.setup(&As::default().author()).configuration(version).await?;
            config::write_files(&dir, &config.files())?;
            Ok(say!("Version {version} is in {}.", dir.display())?)
        }
        Command::Import { file, print, user } => import(global, &file, print, &user).await,
        Command::History(pages) => {
            let setup = global.open().await?.setup(&As::default().author());
            let history = setup.history(&pages.into()).await?;
            let show = |it: &countersign::ConfigurationChange| {
                say!(
                    "Version {} by {} at {:.0}\n{}\n",
                    it.version,
                    it.author,
                    it.at,
                    it.difference.trim_end()
                )
            };
            screen::print(global, &history.items, |all| all.iter().try_for_each(show))?;
            say_if_more(&history);
            Ok(())
        }
        Command::Restore { version, user } => {
            show(global, &global.open().await?.setup(&user.author()).restore(version).await?)
        }
        Command::Revert { version, user } => {
            show(global, &global.open().await?.setup(&user.author()).undo(version, None).await?)
        }
    }
}

impl Folder {
    async fn setup(&self, global: &Global) -> Result<Setup> {
        Ok(global.open_even_empty().await?.setup(&self.user.author()))
    }
}

fn show(global: &Global, applied: &Applied) -> Result<()> {
    if global.json {
        return Ok(screen::json(applied)?);
    }
    applied.warnings.iter().for_each(screen::warn);
    Ok(match applied.difference.trim_end() {
        "" => say!("Nothing changed: version {} stays in force.", applied.version),
        _ if applied.version == 1 => say!("Version 1 is in force."),
        difference => say!("{difference}\nVersion {} is in force.", applied.version),
    }?)
}

async fn import(global: &Global, file: &Path, print: bool, user: &As) -> Result<()> {
    let bytes = std::fs::read(file).with_context(|| format!("cannot read {}", file.display()))?;
    let name = file.to_string_lossy();
    if !print {
        return show(
            global,
            &global.open_even_empty().await?.setup(&user.author()).import(&name, &bytes).await?,
        );
    }
    let imported = config::import::file(&name, &bytes)?;
    imported.unmapped.iter().for_each(screen::warn);
    Ok(imported.config.files().iter().try_for_each(|(_, yaml)| screen::put(yaml))?)
}
