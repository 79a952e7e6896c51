//! An identity from outside names one user.

#[test]
fn an_identity_cannot_be_ambiguous() {
    let app = "client_id: app, client_secret_env: APP_SECRET";
    for (yaml, problem) in [
        ("users: {a: {identity: X}, b: {identity: x}}".to_owned(), "`a` has this identity too."),
        (format!("sign_in: {{issuer: 'https://id.test/common/v2.0', {app}}}"), "every tenant"),
        (format!("sign_in: {{issuer: 'http://id.test', {app}}}"), "Use https://."),
        (format!("sign_in: {{issuer: 'https://id.test', claim: email, {app}}}"), "oid, sub, upn"),
    ] {
        let problems = countersign_config::parse(&yaml).err().unwrap().to_string();
        assert!(problems.contains(problem), "{problems}");
    }
}
