//! Takes Business Central away for a while, as the servers see it. The sandbox itself stays up.

use std::io;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use axum::Router;
use axum::serve::ListenerExt;
use jiff::Timestamp;
use tokio::net::{TcpListener, TcpSocket};
use tokio::sync::{oneshot, watch};
use tokio::time::sleep;

pub const BACKLOG: u32 = 1024;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Symptom {
    RefusedConnections,
    /// Every request is answered with 503.
    Unavailable,
    /// The same, but the write that sets it off is committed first.
    UnavailableAfterCommit,
}

#[derive(Clone, Copy)]
pub struct Outage {
    pub symptom: Symptom,
    pub length: Duration,
}

#[derive(Clone, Copy)]
pub struct Period {
    pub symptom: Symptom,
    pub from: Timestamp,
    pub until: Timestamp,
}

impl Period {
    fn time_left(&self) -> Duration {
        Timestamp::now().duration_until(self.until).try_into().unwrap_or_default()
    }

    fn refuses_connections(&self) -> bool {
        self.symptom == Symptom::RefusedConnections && !self.time_left().is_zero()
    }
}

/// They come one at a time.
#[derive(Default)]
pub struct Outages {
    periods: watch::Sender<Vec<Period>>,
    /// The next, with the marks of the writes that would set it off.
    armed: Mutex<Option<(Vec<String>, Outage)>>,
}

impl Outages {
    pub fn begin(&self, Outage { symptom, length }: Outage) {
        let from = Timestamp::now();
        let period = Period { symptom, from, until: from + length };
        self.periods.send_modify(|periods| periods.push(period));
    }

    pub fn begin_at(&self, marks: Vec<String>, outage: Outage) {
        *self.armed() = Some((marks, outage));
    }

    /// Begins the outage that waits for this write, if one does.
    pub fn set_off_by(&self, write: &str) -> Option<Symptom> {
        let (_, outage) =
            self.armed().take_if(|(marks, _)| marks.iter().any(|it| write.contains(it)))?;
        self.begin(outage);
        Some(outage.symptom)
    }

    /// The number of the outage that has requests answered with 503 just now.
    pub fn unavailable(&self) -> Option<usize> {
        let periods = self.periods.borrow();
        let last = periods.last().filter(|last| !last.time_left().is_zero())?;
        (last.symptom != Symptom::RefusedConnections).then(|| periods.len() - 1)
    }

    /// Forgets one whose write never came.
    pub fn call_off(&self) {
        self.armed().take();
    }

    /// Returns once the one that is under way is over.
    pub async fn end(&self) {
        let left = self.periods.borrow().last().map(Period::time_left);
        sleep(left.unwrap_or_default()).await;
    }

    pub fn periods(&self) -> Vec<Period> {
        self.periods.borrow().clone()
    }

    /// Listens, but for while connections are to be refused.
    pub async fn serve(self: Arc<Self>, first: TcpListener, router: Router) -> io::Result<()> {
        let address = first.local_addr()?;
        let mut listener = first;
        let mut periods = self.periods.subscribe();
        loop {
            let (stop, stopped) = oneshot::channel::<()>();
            let prompt = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
            // Requests under way are answered, and then every connection is closed.
            let serving = axum::serve(prompt, router.clone())
                .with_graceful_shutdown(async { drop(stopped.await) });
            tokio::spawn(serving.into_future());
            let is_refusing =
                |all: &Vec<Period>| all.last().is_some_and(Period::refuses_connections);
            periods.wait_for(is_refusing).await.map_err(io::Error::other)?;
            drop(stop);
            // The port is taken until the listener has gone.
            let socket = loop {
                match reserve(address) {
                    Err(error) if error.kind() == io::ErrorKind::AddrInUse => {
                        sleep(Duration::from_millis(1)).await;
                    }
                    socket => break socket?,
                }
            };
            self.end().await;
            listener = socket.listen(BACKLOG)?;
        }
    }

    fn armed(&self) -> MutexGuard<'_, Option<(Vec<String>, Outage)>> {
        self.armed.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Holds the port, so that no server is given it, and refuses connections until it listens.
pub fn reserve(address: SocketAddr) -> io::Result<TcpSocket> {
    let socket = TcpSocket::new_v4()?;
    socket.set_reuseaddr(true)?;
    socket.bind(address)?;
    Ok(socket)
}
