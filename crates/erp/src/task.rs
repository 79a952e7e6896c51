//! Work that goes on beside the caller, and ends with it.

use tokio::task::JoinError;
use tokio_util::task::AbortOnDropHandle;

use crate::Cause;

/// Past this many bytes, decoding would hold up the other tasks of an async thread.
pub const LARGE: usize = 128 * 1024;

/// Starts `work` now. A request that is not awaited at once must run this way: left unpolled, it
/// would keep its place among the connection's few concurrent ones.
pub fn start<T: Send + 'static>(
    work: impl Future<Output = Result<T, Cause>> + Send + 'static,
) -> impl Future<Output = Result<T, Cause>> + Send + 'static {
    let task = AbortOnDropHandle::new(tokio::spawn(work));
    async { task.await.map_err(stopped)? }
}

/// Runs `decode` on `text`, on a blocking thread if it is large.
pub async fn decode<T: Send + 'static>(
    text: String,
    decode: impl FnOnce(&str) -> Result<T, Cause> + Send + 'static,
) -> Result<T, Cause> {
    weighing(text.len(), move || decode(&text)).await?
}

/// Runs `work` over so many bytes, on a blocking thread if they are many.
pub async fn weighing<T: Send + 'static>(
    bytes: usize,
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, Cause> {
    if bytes < LARGE {
        return Ok(work());
    }
    tokio::task::spawn_blocking(work).await.map_err(stopped)
}

fn stopped(error: JoinError) -> Cause {
    Cause::Stopped(error.to_string())
}
