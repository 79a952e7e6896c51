//! As much of a browser as the tests of sign-in need: one cookie, and forms.

use std::sync::LazyLock;

use countersign_world::http::Reply;
use reqwest::{Client, Method, RequestBuilder};

use crate::process::{Cli, Server};

static HTTP: LazyLock<Client> = LazyLock::new(|| {
    let builder = Client::builder().no_proxy().tls_certs_only([]).pool_max_idle_per_host(0);
    builder.redirect(reqwest::redirect::Policy::none()).build().unwrap()
});

/// It follows no redirect.
#[derive(Clone)]
pub struct Browser {
    url: String,
    pub cookie: String,
    pub csrf: String,
}

impl Server {
    /// Signed out.
    pub fn browser(&self) -> Browser {
        Browser { url: self.url.clone(), cookie: String::new(), csrf: String::new() }
    }

    /// Signed in by a link.
    pub async fn browser_of(&self, cli: &Cli, user: &str) -> Browser {
        self.browser().enter(&cli.link(user).await, &[]).await
    }
}

impl Cli {
    /// The path of a new link.
    pub async fn link(&self, user: &str) -> String {
        path_of_link(&self.ok(&["link", user]).await)
    }
}

pub fn path_of_link(printed: &str) -> String {
    printed[printed.find("/sign-in/link/").unwrap()..].trim_end().to_owned()
}

impl Browser {
    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        HTTP.request(method, format!("{}{path}", self.url)).header("cookie", &self.cookie)
    }

    pub async fn get(&self, path: &str) -> Reply {
        Reply::to(self.request(Method::GET, path)).await
    }

    pub fn form(&self, path: &str, fields: &[(&str, &str)]) -> RequestBuilder {
        self.request(Method::POST, path).form(&[fields, &[("csrf", &self.csrf)]].concat())
    }

    pub async fn post(&self, path: &str, fields: &[(&str, &str)]) -> Reply {
        Reply::to(self.form(path, fields)).await
    }

    /// Posts a form that must start a session.
    pub async fn enter(&self, path: &str, fields: &[(&str, &str)]) -> Self {
        let reply = self.post(path, fields).await;
        assert_eq!(reply.status, 303, "{}", reply.text);
        let cookie = reply.header("set-cookie").split(';').next().unwrap().to_owned();
        let entered = Self { cookie, ..self.clone() };
        let csrf = entered.get("/account").await.between(r#"name="csrf" value=""#, "\"").to_owned();
        Self { csrf, ..entered }
    }

    pub async fn is_signed_in(&self) -> bool {
        self.get("/account").await.status == 200
    }
}
