//! The command line.

mod access;
mod approvals;
mod audit;
mod chat;
mod cli;
mod configure;
mod demo;
mod eval;
mod inspect;
mod log;
mod mcp;
mod model;
mod paging;
mod run;
mod sandbox;
mod screen;
mod serve;
mod serving;
mod session;
mod unknown_writes;
mod upkeep;
mod work;
mod workloads;

use std::io::{ErrorKind, Write};
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

use cli::{Cli, Command};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let cli = Cli::parse();
    if matches!(cli.command, Command::ReadUpload) {
        return countersign::documents::serve_isolated();
    }
    cli.global.log.start();
    let done = workers().map_err(Into::into).and_then(|tokio| {
        let done = tokio.block_on(dispatch(cli));
        // A thread that waits for the keyboard would otherwise hold up the exit.
        tokio.shutdown_background();
        done
    });
    match done {
        Ok(()) => ExitCode::SUCCESS,
        Err(error)
            if error
                .downcast_ref()
                .is_some_and(|it: &std::io::Error| it.kind() == ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) => {
            let _ =
                writeln!(std::io::stderr(), "error: {}", screen::printable(&format!("{error:#}")));
            ExitCode::FAILURE
        }
    }
}

/// One core is left to the store, queries and documents, which have threads of their own. A worker
/// for it would mostly be woken to find no work.
fn workers() -> std::io::Result<tokio::runtime::Runtime> {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    tokio::runtime::Builder::new_multi_thread()
        .worker_threads(cores.max(2) - 1)
        .enable_all()
        .build()
}

async fn dispatch(Cli { global, command }: Cli) -> Result<()> {
    match command {
        Command::Demo(demo) => demo::run(global, *demo).await,
        Command::Serve(listen) => serve::serve(&global, listen).await,
        Command::Access(command) => access::run(&global, command).await,
        Command::Sandbox(sandbox) => sandbox::serve(&global, sandbox).await,
        Command::Configure(command) => configure::run(&global, command).await,
        Command::Ask(ask) => run::ask(&global, ask).await,
        Command::Call(call) => run::call(&global, call).await,
        Command::Chat(chat) => chat::open(&global, chat).await,
        Command::Approvals(approvals) => approvals::run(&global, approvals).await,
        Command::Workloads(workloads) => workloads::run(&global, workloads).await,
        Command::Work(command) => work::run(&global, command).await,
        Command::Audit(command) => audit::run(&global, command).await,
        Command::Eval(command) => eval::run(&global, *command).await,
        Command::Inspect(command) => inspect::run(&global, command).await,
        Command::Upkeep(command) => upkeep::run(&global, command).await,
        Command::Mcp(command) => mcp::serve(&global, command).await,
        Command::ReadUpload => Ok(()),
    }
}
