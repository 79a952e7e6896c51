//! A model that speaks Chat Completions, does the job that it is given, and is sometimes cut off.

use std::io;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use axum::body::Body;
use axum::{Json, Router};
use fastrand::Rng;
use futures::{StreamExt, stream};
use serde_json::{Value, json};
use tokio::net::TcpListener;

use super::busy::Cases;
use super::job::{Jobs, Way};

const ONE_CUT_IN: u8 = 15;

/// Gives its address.
pub async fn serve(jobs: Arc<Jobs>, cases: Arc<Cases>, random: Rng) -> io::Result<String> {
    let random = Arc::new(Mutex::new(random));
    let answer = move |Json(request): Json<Value>| {
        jobs.step();
        let mut random = random.lock().unwrap_or_else(PoisonError::into_inner);
        let mut events: Vec<_> =
            events(&calls(&jobs, &cases, &request)).into_iter().map(Ok).collect();
        if random.u8(..ONE_CUT_IN) == 0 {
            events.truncate(random.usize(..3));
            events.push(Err(io::Error::other("cut")));
        }
        let pause = Duration::from_millis(random.u64(..15));
        let events = stream::iter(events).then(move |event| async move {
            tokio::time::sleep(pause).await;
            event
        });
        std::future::ready(([("content-type", "text/event-stream")], Body::from_stream(events)))
    };
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let url = format!("http://{}/v1", listener.local_addr()?);
    tokio::spawn(axum::serve(listener, Router::new().fallback(answer)).into_future());
    Ok(url)
}

/// Those of the job or case that the request names, unless they have been made.
fn calls(jobs: &Jobs, cases: &Cases, request: &Value) -> Vec<(&'static str, Value)> {
    if request["messages"].as_array().into_iter().flatten().any(|it| it["role"] == "tool") {
        return Vec::new();
    }
    let messages = request["messages"].to_string();
    let may_delegate = request["tools"].to_string().contains(r#""name":"delegate""#);
    match jobs.named_in(&messages) {
        Some(job) if job.way == Way::SubAgent && may_delegate => {
            vec![("delegate", json!({"tool": "helper", "task": job.message()}))]
        }
        Some(job) => vec![job.call()],
        None => cases.calls_named_in(&messages).unwrap_or_default(),
    }
}

fn events(calls: &[(&str, Value)]) -> Vec<String> {
    let call = |(index, (name, arguments)): (usize, &(&str, Value))| {
        let function = json!({"name": name, "arguments": arguments.to_string()});
        json!({"index": index, "id": format!("call{index}"), "type": "function", "function": function})
    };
    let calls: Vec<_> = calls.iter().enumerate().map(call).collect();
    let (last, reason) = match calls[..] {
        [] => (json!({"content": " That is done."}), "stop"),
        _ => (json!({"tool_calls": calls}), "tool_calls"),
    };
    let choices = [
        json!({"index": 0, "delta": {"role": "assistant", "content": "Very well."}}),
        json!({"index": 0, "delta": last}),
        json!({"index": 0, "delta": {}, "finish_reason": reason}),
    ];
    let data = choices.iter().map(|choice| json!({"choices": [choice]}).to_string());
    data.chain(["[DONE]".to_owned()]).map(|data| format!("data: {data}\n\n")).collect()
}
