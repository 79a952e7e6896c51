//! Reads all but flat text in a child process, whose crash, loop or greed ends only itself.
//!
//! The child gets a line of JSON with the name and the options, then the file. It answers with
//! the result as JSON.

use std::io::{self, BufRead, BufWriter, Read, Write};
use std::path::Path;
use std::process::{Child, Command, ExitCode, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{fs, thread};

use super::{Kind, MIB, MOST_BYTES, ReadError, ReadOptions, Upload, read};

pub(super) const MOST_MEMORY: usize = 1024 * MIB;
const LIMITS: Limits = Limits { time: Duration::from_secs(60), memory: MOST_MEMORY };
/// The parent holds this many copies of the answer while it parses and stores it.
const ANSWER_COPIES: usize = 6;
const WATCH_EVERY: Duration = Duration::from_millis(10);

struct Limits {
    time: Duration,
    memory: usize,
}

/// Like [`read`], but all that is not flat text is read by `program read-upload`, which must call
/// [`serve_isolated`], in at most `memory` bytes.
pub fn read_isolated(
    program: &Path,
    name: &str,
    bytes: &[u8],
    options: &ReadOptions,
    memory: usize,
) -> Result<Upload, ReadError> {
    if Kind::of(name, bytes)?.is_flat() {
        return read(name, bytes, options);
    }
    let mut request = serde_json::to_vec(&(name, options)).map_err(failed)?;
    request.push(b'\n');
    request.extend(bytes);
    let limits = Limits { memory: memory.min(MOST_MEMORY), ..LIMITS };
    // The environment holds keys, which a parser has no use for.
    let answer = run(Command::new(program).arg("read-upload").env_clear(), request, &limits)?;
    serde_json::from_slice(&answer).map_err(|_| ReadError::damaged("it crashed the reader"))?
}

/// The whole of the child's `main`.
pub fn serve_isolated() -> ExitCode {
    // Ends a loop whose parent has died.
    thread::spawn(|| {
        thread::sleep(LIMITS.time * 2);
        std::process::exit(1);
    });
    if serve().is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn serve() -> io::Result<()> {
    let mut input = io::stdin().lock();
    let (mut first_line, mut bytes) = (String::new(), Vec::new());
    input.read_line(&mut first_line)?;
    let (name, options): (String, ReadOptions) = serde_json::from_str(&first_line)?;
    input.take(MOST_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    let mut output = BufWriter::new(io::stdout().lock());
    serde_json::to_writer(&mut output, &read(&name, &bytes, &options))?;
    output.flush()
}

fn failed(cause: impl ToString) -> ReadError {
    ReadError::Reader(cause.to_string())
}

fn run(command: &mut Command, request: Vec<u8>, limits: &Limits) -> Result<Vec<u8>, ReadError> {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = command.spawn().map_err(failed)?;
    let answer = watch(&mut child, request, limits);
    let _ = child.kill();
    child.wait().map_err(failed)?;
    answer
}

fn watch(child: &mut Child, request: Vec<u8>, limits: &Limits) -> Result<Vec<u8>, ReadError> {
    let pipes = child.stdin.take().zip(child.stdout.take());
    let (mut input, output) = pipes.ok_or_else(|| failed("it has no pipes"))?;
    let longest_answer = limits.memory / ANSWER_COPIES;
    let mut output = output.take(longest_answer as u64 + 1);
    let (sender, receiver) = mpsc::channel();
    let exchange = move || {
        // A child that stops reading has died, which its answer shows.
        let _ = input.write_all(&request);
        drop(input);
        let mut answer = Vec::new();
        let _ = sender.send(output.read_to_end(&mut answer).map(|_| answer));
    };
    thread::Builder::new().spawn(exchange).map_err(failed)?;

    let started = Instant::now();
    let needs_memory = ReadError::NeedsMemory(limits.memory / MIB);
    loop {
        match receiver.recv_timeout(WATCH_EVERY) {
            Ok(Ok(answer)) if answer.len() > longest_answer => return Err(needs_memory),
            Ok(answer) => return answer.map_err(failed),
            Err(RecvTimeoutError::Timeout) if started.elapsed() >= limits.time => {
                let seconds = limits.time.as_secs();
                let cause = format!("reading it takes more than {seconds} seconds");
                return Err(ReadError::TooLarge(cause));
            }
            Err(RecvTimeoutError::Timeout) if resident(child) > Some(limits.memory) => {
                return Err(needs_memory);
            }
            Err(RecvTimeoutError::Timeout) => {}
            Err(error @ RecvTimeoutError::Disconnected) => return Err(failed(error)),
        }
    }
}

/// The memory in use, on Linux. A limit on address space would not do: allocators reserve far
/// more than they touch.
fn resident(child: &Child) -> Option<usize> {
    let status = fs::read_to_string(format!("/proc/{}/status", child.id())).ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:"))?;
    Some(line.split_whitespace().next()?.parse::<usize>().ok()? * 1024)
}

#[cfg(test)]
#[cfg(target_os = "linux")]
mod tests {
    use super::*;

    fn refusal(program: &str, argument: &str, limits: Limits) -> ReadError {
        run(Command::new(program).arg(argument), Vec::new(), &limits).unwrap_err()
    }

    #[test]
    fn a_child_past_any_limit_is_stopped() {
        assert_eq!(
            refusal("sleep", "600", Limits { time: Duration::ZERO, ..LIMITS }),
            ReadError::TooLarge("reading it takes more than 0 seconds".into())
        );
        assert_eq!(
            refusal("sleep", "600", Limits { memory: 0, ..LIMITS }),
            ReadError::NeedsMemory(0)
        );
        assert_eq!(
            refusal("yes", "y", Limits { memory: 12 * MIB, ..LIMITS }),
            ReadError::NeedsMemory(12)
        );
    }
}
