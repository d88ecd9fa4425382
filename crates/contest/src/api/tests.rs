//! Tests that every route of the contest's HTTP API checks its token.

use super::route::RouteKind;
use super::*;
use crate::store::tests::new_contest;
use crate::{DOWNLOADS, ServeOptions, serve};

#[test]
fn every_route_that_is_not_public_refuses_a_wrong_or_missing_token() {
    let (folder, organiser_token, teams) = new_contest();
    // Each route's parameter, `{part}`, is given as "1" below, so a download has that name.
    std::fs::create_dir(folder.path().join(DOWNLOADS)).unwrap();
    std::fs::write(folder.path().join(DOWNLOADS).join("1"), "").unwrap();
    let options = ServeOptions {
        listen: None,
        match_port: 0,
        arena_flags: Vec::new(),
        site: None,
        is_confined: false,
        workers: 1,
    };
    let served = serve(folder.path(), options).unwrap();
    let agent: ureq::Agent =
        ureq::Agent::config_builder().proxy(None).http_status_as_error(false).build().into();
    let status = |kind: RouteKind, path: &str, token: Option<&str>| {
        let url = served.server.url() + &path[1..].replace("{part}", "1");
        let request = ureq::http::Request::builder()
            .method(if kind.is_post() { "POST" } else { "GET" })
            .uri(url);
        let request = token.iter().fold(request, |request, token| {
            request.header("Authorization", format!("Bearer {token}"))
        });
        agent.run(request.body("").unwrap()).unwrap().status().as_u16()
    };
    let (_, team_token) = &teams[0];
    let mut public = Vec::new();
    for (access, path, Route { kind, .. }) in all_routes() {
        let (right_token, other_roles_token) = if access == Access::Team {
            (&**team_token, &*organiser_token)
        } else {
            (&*organiser_token, &**team_token)
        };
        let refused = [None, Some(""), Some("0000-0000-0000-0000"), Some(other_roles_token)]
            .map(|token| status(kind, &path, token));
        if access == Access::Anyone {
            assert_eq!((kind, refused), (RouteKind::Get, [200; 4]), "{path}");
            public.push(path);
        } else {
            assert_eq!(refused, [401, 401, 403, 403], "{path}");
            assert!([200, 400, 404].contains(&status(kind, &path, Some(right_token))), "{path}");
        }
    }
    assert_eq!(public, ["/api/contest", "/api/rules", "/api/downloads/{part}"]);
    // A replay's data needs the secret in its page's URL, and no token can replace that.
    for path in ["/watch/0000/replay", "/watch/0000/blocks/0", "/watch//replay", "/runs/0/replay"] {
        assert_eq!(status(RouteKind::Get, path, Some(&organiser_token)), 404, "{path}");
    }
}
