//! What to do when a broker could not be reached, layer by layer: DNS, TCP, TLS, login.

use crate::model::{AuthError, Caller, CredentialSlip, ErrorKind, Step, TlsError};

pub fn for_error(kind: &ErrorKind, caller: &Caller) -> String {
    let servers = caller.bootstrap_setting();
    let hint = match kind {
        ErrorKind::Lookup(_) | ErrorKind::TimedOut(Step::Lookup, _) => {
            &format!("check the host name in {servers}, and DNS from here")
        }
        ErrorKind::Connect(_) => &format!("check that the broker is running, and the host and port in {servers}"),
        ErrorKind::TimedOut(Step::Connect, _) => "check firewalls and network policies between here and the broker",
        ErrorKind::TimedOut(Step::ApiVersions, _) | ErrorKind::Closed(Step::ApiVersions) => {
            "check that this is a Kafka port (not HTTP or ZooKeeper), and that a proxy or mesh in front has a broker behind it"
        }
        ErrorKind::Closed(Step::Tls) => {
            "a plaintext port closes like this: use the TLS port, or set KAFKA_SECURITY_PROTOCOL to PLAINTEXT or \
             SASL_PLAINTEXT. So does a proxy or mesh with no broker behind it"
        }
        ErrorKind::TimedOut(Step::Tls, _) | ErrorKind::WantsNoTls => "check that this is the broker's TLS port",
        ErrorKind::TimedOut(..) => {
            "check the broker's load and log; if it is only slow, raise PREFLIGHT_REQUEST_TIMEOUT"
        }
        ErrorKind::OutcomeUnknown(_) => "check that the controller is up, then run again: the change may still happen",
        ErrorKind::Closed(_) => "see the broker's log, and any proxy in front of it",
        ErrorKind::OtherCluster(_) => "make this address lead to one cluster only",
        ErrorKind::WantsTls => "set KAFKA_SECURITY_PROTOCOL to SSL or SASL_SSL, or use the plaintext port",
        ErrorKind::WantsNoSasl => {
            "use the port of the SASL listener, or set KAFKA_SECURITY_PROTOCOL to PLAINTEXT or SSL"
        }
        ErrorKind::Tls(refusal) => for_tls(refusal),
        ErrorKind::Login(refusal) => for_login(refusal),
        ErrorKind::RateLimited(_) => {
            "start fewer clients at once, or raise PREFLIGHT_TIMEOUT; Amazon MSK limits IAM logins per second by broker size"
        }
        ErrorKind::Busy(_) => "see that service's status",
        ErrorKind::Token { kind, .. } => match &**kind {
            ErrorKind::Login(refusal) => for_login(refusal),
            ErrorKind::Tls(_) => "check the token service's certificate; KAFKA_HTTPS_CA_LOCATION adds a CA for it",
            _ => "check that the token service is up, and that DNS and network policies let this pod reach it",
        },
        ErrorKind::WantsSasl(_) => {
            "set KAFKA_SECURITY_PROTOCOL to SASL_PLAINTEXT or SASL_SSL, with KAFKA_SASL_MECHANISM and its credentials"
        }
        ErrorKind::Http
        | ErrorKind::NotKafka(_)
        | ErrorKind::ControllerPort
        | ErrorKind::Malformed { .. }
        | ErrorKind::ReplyTooLarge { .. } => &format!("point {servers} at a broker's client port, which is often 9092"),
        ErrorKind::NoCommonVersion { .. } => "use a broker that speaks the protocol of Kafka 2.2 or later",
    };
    hint.to_owned()
}

fn for_tls(refusal: &TlsError) -> &'static str {
    match refusal {
        TlsError::UnknownIssuer(_) => {
            "set KAFKA_SSL_CA_LOCATION to that issuer's certificate; under Strimzi it is ca.crt in the secret \
             CLUSTER-cluster-ca-cert, not the one in the user's secret"
        }
        TlsError::WrongName { .. } => {
            "connect by one of those names, or add this one to the certificate's subjectAltName; \
             KAFKA_SSL_ENDPOINT_IDENTIFICATION_ALGORITHM=none skips the name check"
        }
        TlsError::OutOfDate { .. } => "renew the broker's certificate, or correct this machine's clock",
        TlsError::Unfit(_) => {
            "sign it again: openssl x509 -req -in broker.csr -CA ca.crt -CAkey ca.key -out broker.crt \
             -extfile <(echo subjectAltName=DNS:HOST)"
        }
        TlsError::ClientCertificate(_) => {
            "set KAFKA_SSL_CERTIFICATE_LOCATION and KAFKA_SSL_KEY_LOCATION, or KAFKA_SSL_KEYSTORE_LOCATION, to a \
             current certificate from a CA in the broker's trust store"
        }
        TlsError::Handshake(_) => {
            "see the broker's log; it may want a client certificate, and it must offer TLS 1.3, or 1.2 with ECDHE"
        }
    }
}

fn for_login(refusal: &AuthError) -> &'static str {
    match refusal {
        AuthError::Mechanism { .. } => "set KAFKA_SASL_MECHANISM to one of those, or use another listener's port",
        AuthError::Rejected { slip: Some(CredentialSlip::EdgeSpace), .. } => {
            "the user or password begins or ends with white space or a line end, which is sent as it is; \
             make the secret with printf, not echo"
        }
        AuthError::Rejected { slip: Some(CredentialSlip::Quotes), .. } => {
            "the user or password has quotes round it, which are sent as they are; an env file keeps them"
        }
        AuthError::Rejected { slip: Some(CredentialSlip::Backslash), .. } => {
            "a backslash in a properties file or a JAAS line is an escape: double it in each, if it is part of the password"
        }
        AuthError::Rejected { mechanism: "OAUTHBEARER", .. } => {
            "check the token's issuer, audience and expiry, or the IAM policy; the broker's log has the reason"
        }
        AuthError::Rejected { .. } => "check the user and the password, and that the user exists for this mechanism",
        AuthError::Unproven(_) => "this may not be your broker: check the address, and use SASL_SSL",
        AuthError::ProxyRefused(_) => "check the login in PREFLIGHT_HTTP_PROXY, and that the proxy allows this service",
        AuthError::NoToken(_) => "check the client id, secret and scope, the token file, or the pod's AWS role",
    }
}
