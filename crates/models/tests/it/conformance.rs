//! One suite that every format passes, over real HTTP.

use countersign_config::Price;
use countersign_journal::{Turn, Usage};
use countersign_models::{ModelError, connect};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use crate::conversation::{Conversation, calls};
use crate::formats::{ARGUMENTS, FORMATS, Finish, Format, Reply};
use crate::server::{Answer, Server};

const USAGE: Usage =
    Usage { input: 100, cached: 40, output: 20, cost: rust_decimal::Decimal::ZERO };

#[track_caller]
fn assert_whole(format: Format, turn: Result<Turn, ModelError>) {
    let turn = turn.unwrap_or_else(|error| panic!("{format:?}: {error}"));
    assert_eq!((&*turn.model, &*turn.text, turn.usage), ("some-model", "Grüß dich", USAGE));
    assert_eq!(calls(&turn), [("get_customer", ARGUMENTS); 2], "{format:?}");
    assert_ne!(turn.calls[0].id, turn.calls[1].id);
    assert!(turn.raw.is_none(), "{format:?}");
}

#[tokio::test]
async fn text_is_streamed_and_the_connection_is_used_again() {
    for format in FORMATS {
        let server = Server::start([format.answer()]).await;
        let model = server.model(format.kind());
        for _ in 0..2 {
            let (pieces, turn) = Conversation::new("Hello").stream(&*model).await;
            assert_eq!(pieces, ["Grüß", " dich"]);
            assert_whole(format, turn);
        }
        assert_eq!(server.received()[0].peer, server.last().peer, "{format:?}");
    }
}

#[tokio::test]
async fn cost_is_exact_and_anthropic_charges_for_writing_to_its_cache() {
    for (format, cost) in FORMATS.into_iter().zip(["0.000492", "0.000492", "0.000498", "0.000492"])
    {
        let server = Server::start([format.answer()]).await;
        let mut provider = server.provider(format.kind());
        let price = Price { input: 3.into(), cached_input: "0.3".parse().ok(), output: 15.into() };
        provider.prices.insert("some-model".into(), price);
        let turn = Conversation::new("Hello").ask(&*connect("main", &provider).unwrap()).await;
        assert_eq!(turn.unwrap().usage.cost.to_string(), cost, "{format:?}");
    }
}

#[tokio::test]
async fn comments_and_unknown_events_are_skipped() {
    for format in FORMATS {
        let unknown = format.frame(&json!({"type": "news", "delta": 1, "item": [], "index": "x"}));
        let noisy = |frame| [frame, ": alive\n\ndata:\n\n".to_owned(), unknown.clone()];
        let frames = format.frames(Reply::default()).into_iter().flat_map(noisy);
        assert_whole(format, format.ask([Answer::stream(frames)]).await.0);
    }
}

#[tokio::test]
async fn the_last_event_needs_no_blank_line() {
    for format in FORMATS {
        let body = format.frames(Reply::default()).concat();
        assert_whole(format, format.ask([Answer::stream([body.trim_end()])]).await.0);
    }
}

#[tokio::test]
async fn a_stream_cut_anywhere_gives_no_turn() {
    for format in FORMATS {
        let frames = format.frames(Reply::default());
        let mut cuts = vec![Answer::stream(&frames).hanging_up()];
        for (whole, next) in frames.iter().enumerate() {
            let before = frames[..whole].iter().map(String::as_bytes);
            cuts.push(Answer::stream(before.clone()));
            cuts.push(Answer::stream(before.clone()).hanging_up());
            cuts.push(Answer::stream(before.chain([&next.as_bytes()[..next.len() - 6]])));
        }
        for (number, cut) in cuts.into_iter().enumerate() {
            let (turn, _) = format.ask([cut]).await;
            assert!(matches!(turn, Err(ModelError::Broken { .. })), "{format:?} {number} {turn:?}");
        }
    }
}

#[tokio::test]
async fn a_broken_frame_anywhere_gives_no_turn() {
    for format in FORMATS {
        let frames = format.frames(Reply::default());
        for broken in [&b"data: {\"a\": }\n\n"[..], b"<html>\n", b"data: \xff\n\n", b"data: 7\n\n"]
        {
            for at in 0..=frames.len() {
                let mut frames: Vec<_> = frames.iter().map(String::as_bytes).collect();
                frames.insert(at, broken);
                let (turn, _) = format.ask([Answer::stream(frames)]).await;
                assert!(matches!(turn, Err(ModelError::Broken { .. })), "{format:?} {at} {turn:?}");
            }
        }
    }
}

#[tokio::test]
async fn an_error_after_the_finish_gives_no_turn_and_after_text_no_retry() {
    for format in FORMATS {
        let frames = format.frames(Reply::default()).into_iter().chain([format.overloaded()]);
        let (turn, requests) = format.ask([Answer::stream(frames), format.answer()]).await;
        let Err(ModelError::Unavailable { detail, .. }) = turn else { panic!("{turn:?}") };
        assert_eq!((detail.as_str(), requests), ("Overloaded", 1), "{format:?}");
    }
}

#[tokio::test]
async fn a_turn_that_was_stopped_gives_no_calls() {
    for format in FORMATS {
        let ask = async |finish| {
            let frames = format.frames(Reply { finish, silent: true, ..Reply::default() });
            let (turn, requests) = format.ask([Answer::stream(frames)]).await;
            (turn.unwrap_err(), requests)
        };
        let truncated = ModelError::Truncated { provider: "main".into(), usage: USAGE };
        assert_eq!(ask(Finish::Truncated).await, (truncated, 1), "{format:?}");
        assert!(matches!(ask(Finish::Filtered).await, (ModelError::Filtered { .. }, 1)));
        assert!(matches!(ask(Finish::Unheard).await, (ModelError::Broken { .. }, 3)));
    }
}

#[tokio::test]
async fn passing_failures_are_retried_twice_and_leave_nothing_behind() {
    for format in FORMATS {
        let mut calls_then_cut = format.frames(Reply { silent: true, ..Reply::default() });
        calls_then_cut.pop();
        let statuses = [408, 409, 429, 500, 503, 529].map(|status| Answer::json(status, "{}"));
        let others = [
            Answer::stream([format.overloaded()]),
            Answer::stream(calls_then_cut),
            Answer::json(400, "{}").header("x-should-retry", "true"),
        ];
        for failure in statuses.into_iter().chain(others) {
            let (turn, _) = format.ask([failure.clone(), failure.clone(), format.answer()]).await;
            assert_whole(format, turn);
            let (turn, requests) = format.ask([failure]).await;
            assert_eq!((turn.is_err(), requests), (true, 3), "{format:?}");
        }
    }
}

#[tokio::test]
async fn lasting_failures_are_not_retried() {
    for format in FORMATS {
        let failures = [
            Answer::json(400, "{}"),
            Answer::json(401, "{}"),
            Answer::json(429, json!({"error": {"code": "insufficient_quota"}})),
            Answer::json(500, "{}").header("x-should-retry", "false"),
            Answer::json(307, "").header("location", "/elsewhere"),
        ];
        for failure in failures {
            let (turn, requests) = format.ask([failure, format.answer()]).await;
            assert_eq!((turn.is_err(), requests), (true, 1), "{format:?}");
        }
    }
}

#[tokio::test]
async fn a_page_or_an_empty_object_is_not_a_reply() {
    for format in FORMATS {
        for answer in [Answer::new(200, "text/html", ["<p>Sign in</p>"]), Answer::json(200, "{}")] {
            let (turn, _) = format.ask([answer]).await;
            assert!(matches!(turn, Err(ModelError::Broken { .. })), "{format:?} {turn:?}");
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 24, ..Default::default() })]

    #[test]
    fn the_size_of_the_chunks_makes_no_difference(size in 1..40_usize) {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        for format in FORMATS {
            let body = format.frames(Reply::default()).concat();
            let answer = Answer::stream(body.as_bytes().chunks(size));
            assert_whole(format, runtime.block_on(format.ask([answer])).0);
        }
    }
}
