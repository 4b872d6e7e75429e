//! A person's browser: it keeps cookies, follows no redirect, and posts the portal's forms.

use std::collections::BTreeMap;

use parking_lot::Mutex;
use reqwest::{Client, Method, RequestBuilder, redirect::Policy};
use serde_json::json;

use crate::{
    api::{Api, Reply, text},
    app::PATIENCE,
};

pub const PASSWORD: &str = "seven lanterns drift";

pub struct Person {
    pub email: String,
    /// Their account in the organization that they first joined.
    pub account: String,
    /// Where the server listens.
    pub url: String,
    pub cookies: Mutex<BTreeMap<String, String>>,
    http: Client,
}

/// Invites an email, and gives the path of the link.
pub async fn invite(admin: &Api, email: &str, role: &str) -> String {
    path_of(text(&admin.post("/v1/invitations", json!({ "email": email, "role": role })).await.ok()["url"]))
}

/// The last two steps of a link, such as `/join/CODE`.
pub fn path_of(link: &str) -> String {
    link[link.rmatch_indices('/').nth(1).unwrap().0..].trim().to_owned()
}

/// The text of a page between two marks.
#[track_caller]
pub fn between(page: &str, before: &str, after: &str) -> String {
    let found = page.split_once(before).and_then(|(_, rest)| rest.split_once(after));
    found.unwrap_or_else(|| panic!("there is no {before} in {page}")).0.to_owned()
}

impl Person {
    /// A browser that has never been here.
    pub fn stranger(server: &Api, email: &str) -> Self {
        let http = Client::builder().no_proxy().tls_certs_only([]).redirect(Policy::none()).timeout(PATIENCE);
        let (url, cookies) = (server.url.clone(), Mutex::default());
        Self { email: email.into(), account: String::new(), url, cookies, http: http.build().unwrap() }
    }

    /// Someone new, who has accepted an invitation and is signed in. Their name is their role.
    pub async fn join(admin: &Api, role: &str) -> Self {
        Self::join_as(admin, role, role).await
    }

    pub async fn join_as(admin: &Api, role: &str, name: &str) -> Self {
        let mut person = Self::stranger(admin, &format!("{role}.{}@example.org", rand::random::<u64>()));
        let link = invite(admin, &person.email, role).await;
        let joined = person.post(&link, &[("name", name), ("password", PASSWORD)]).await;
        assert_eq!(joined.status, 303, "{}", joined.text());
        let found = admin.get(&format!("/v1/accounts?query={}", person.email)).await.ok();
        person.account = text(&found["items"][0]["id"]).into();
        person
    }

    /// A request with the cookies, to finish and hand to [`Self::send`].
    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let cookies: Vec<_> = self.cookies.lock().iter().map(|(name, value)| format!("{name}={value}")).collect();
        self.http.request(method, format!("{}{path}", self.url)).header("cookie", cookies.join("; "))
    }

    pub async fn send(&self, request: RequestBuilder) -> Reply {
        let reply = Reply::to(request).await;
        for line in reply.headers.get_all("set-cookie") {
            let cookie = cookie::Cookie::parse(line.to_str().unwrap()).unwrap();
            self.cookies.lock().insert(cookie.name().into(), cookie.value().into());
        }
        reply
    }

    pub async fn page(&self, path: &str) -> Reply {
        self.send(self.request(Method::GET, path)).await
    }

    /// A form of just these fields.
    pub fn form(&self, path: &str, fields: &[(&str, &str)]) -> RequestBuilder {
        let body = url::form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish();
        self.request(Method::POST, path).header("content-type", "application/x-www-form-urlencoded").body(body)
    }

    /// Posts a form from the server's own origin, with no CSRF field.
    pub async fn post(&self, path: &str, fields: &[(&str, &str)]) -> Reply {
        self.send(self.form(path, fields).header("origin", &self.url)).await
    }

    /// Posts a form as a page would, with the CSRF field.
    pub async fn submit(&self, path: &str, fields: &[(&str, &str)]) -> Reply {
        let csrf = self.csrf().await;
        self.post(path, &[fields, &[("csrf", &csrf)]].concat()).await
    }

    pub async fn csrf(&self) -> String {
        between(&self.page("/").await.text(), r#"name="csrf" value=""#, "\"")
    }

    pub async fn sign_in(&self, password: &str) -> Reply {
        self.post("/sign-in", &[("email", &self.email), ("password", password)]).await
    }

    pub async fn is_signed_in(&self) -> bool {
        self.page("/").await.status == 200
    }
}
