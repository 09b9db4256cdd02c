//! Amazon MSK's token: a presigned URL that is never fetched. reqsign's presigner leaves the payload
//! unsigned, and MSK wants the hash of the empty one.

use std::time::{Duration, SystemTime};

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use regex_lite::Regex;
use reqsign_aws_core::{Credential, EMPTY_STRING_SHA256};
use ring::{digest, hmac};

use super::{Secret, url_encoded};

pub const LIFETIME: Duration = Duration::from_secs(900);

/// The region in `b-1.name.x.c2.kafka.eu-west-1.amazonaws.com`, or in a serverless cluster's name.
pub fn region_of(host: &str) -> Option<String> {
    let host = host.to_ascii_lowercase();
    let labels: Vec<_> = host.split('.').collect();
    labels.windows(3).find_map(|labels| match *labels {
        ["kafka" | "kafka-serverless", region, "amazonaws"] => Some(region.to_owned()),
        _ => None,
    })
}

/// What looks like a region anywhere in a name, such as `b-1.msk.eu-west-1.corp.example`.
pub fn region_in_custom_name(host: &str) -> Option<String> {
    const REGION: &str = r"\b(af|ap|ca|cn|eu|il|me|mx|sa|us|us-gov)-(central|east|west|(north|south)(east|west)?)-\d\b";
    let found = Regex::new(REGION).ok()?.find(host)?;
    Some(found.as_str().to_owned())
}

pub fn token(credential: &Credential, region: &str, now: SystemTime, user_agent: &str) -> Secret {
    let time = humantime::format_rfc3339_seconds(now).to_string().replace(['-', ':'], "");
    let host = format!("kafka.{region}.amazonaws.com");
    let scope = [&time[..8], region, "kafka-cluster", "aws4_request"];
    let mut parameters = vec![
        "Action=kafka-cluster%3AConnect".to_owned(),
        "X-Amz-Algorithm=AWS4-HMAC-SHA256".to_owned(),
        format!("X-Amz-Credential={}", url_encoded(&format!("{}/{}", credential.access_key_id, scope.join("/")))),
        format!("X-Amz-Date={time}"),
        format!("X-Amz-Expires={}", LIFETIME.as_secs()),
        "X-Amz-SignedHeaders=host".to_owned(),
    ];
    if let Some(token) = &credential.session_token
        && !token.is_empty()
    {
        parameters.push(format!("X-Amz-Security-Token={}", url_encoded(token)));
    }
    let query = parameters.join("&");
    parameters.sort();

    let request = format!("GET\n/\n{}\nhost:{host}\n\nhost\n{EMPTY_STRING_SHA256}", parameters.join("&"));
    let request_hash = hex(digest::digest(&digest::SHA256, request.as_bytes()).as_ref());
    let statement = format!("AWS4-HMAC-SHA256\n{time}\n{}\n{request_hash}", scope.join("/"));
    let mut key = format!("AWS4{}", credential.secret_access_key).into_bytes();
    for part in scope {
        key = sign(&key, part);
    }
    let signature = hex(&sign(&key, &statement));
    let url = format!("https://{host}/?{query}&X-Amz-Signature={signature}&User-Agent={}", url_encoded(user_agent));
    Secret::new(BASE64_URL_SAFE_NO_PAD.encode(url))
}

fn sign(key: &[u8], text: &str) -> Vec<u8> {
    hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, key), text.as_bytes()).as_ref().to_vec()
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The expected tokens came from `aws-msk-iam-sasl-signer-python` 1.0.2, with its clock frozen.
    #[test]
    fn the_token_equals_that_of_the_signer_from_aws() {
        let now = humantime::parse_rfc3339("2026-01-02T03:04:05Z").unwrap();
        for (session_token, expected) in [
            (
                None,
                "aHR0cHM6Ly9rYWZrYS5ldS13ZXN0LTEuYW1hem9uYXdzLmNvbS8_QWN0aW9uPWthZmthLWNsdXN0ZXIlM0FDb25uZWN0Jlgt\
                QW16LUFsZ29yaXRobT1BV1M0LUhNQUMtU0hBMjU2JlgtQW16LUNyZWRlbnRpYWw9QUtJREVYQU1QTEUlMkYyMDI2MDEwMiUy\
                RmV1LXdlc3QtMSUyRmthZmthLWNsdXN0ZXIlMkZhd3M0X3JlcXVlc3QmWC1BbXotRGF0ZT0yMDI2MDEwMlQwMzA0MDVaJlgt\
                QW16LUV4cGlyZXM9OTAwJlgtQW16LVNpZ25lZEhlYWRlcnM9aG9zdCZYLUFtei1TaWduYXR1cmU9Zjg4ODU5NWFjNjQyZGZj\
                MjM2ZjBmMjY4OTNlNDFlODZjYjYyMTJhODNhOGRiMTU5Yzc1NDY0OTg2MzFmNWVmNSZVc2VyLUFnZW50PWF3cy1tc2staWFt\
                LXNhc2wtc2lnbmVyLXB5dGhvbiUyRjEuMC4y",
            ),
            (
                Some("session/token+with= odd~*chars"),
                "aHR0cHM6Ly9rYWZrYS5ldS13ZXN0LTEuYW1hem9uYXdzLmNvbS8_QWN0aW9uPWthZmthLWNsdXN0ZXIlM0FDb25uZWN0Jlgt\
                QW16LUFsZ29yaXRobT1BV1M0LUhNQUMtU0hBMjU2JlgtQW16LUNyZWRlbnRpYWw9QUtJREVYQU1QTEUlMkYyMDI2MDEwMiUy\
                RmV1LXdlc3QtMSUyRmthZmthLWNsdXN0ZXIlMkZhd3M0X3JlcXVlc3QmWC1BbXotRGF0ZT0yMDI2MDEwMlQwMzA0MDVaJlgt\
                QW16LUV4cGlyZXM9OTAwJlgtQW16LVNpZ25lZEhlYWRlcnM9aG9zdCZYLUFtei1TZWN1cml0eS1Ub2tlbj1zZXNzaW9uJTJG\
                dG9rZW4lMkJ3aXRoJTNEJTIwb2RkfiUyQWNoYXJzJlgtQW16LVNpZ25hdHVyZT0xYjgyMzEwMzViZmJhMDM2MmMzNGQ0NjZh\
                MDEwZDc1ZjZhZTlkNjUxZjM4MzQyNTBiNDMwMTIxZGIyNDhkZmE3JlVzZXItQWdlbnQ9YXdzLW1zay1pYW0tc2FzbC1zaWdu\
                ZXItcHl0aG9uJTJGMS4wLjI",
            ),
        ] {
            let credential = Credential {
                access_key_id: "AKIDEXAMPLE".to_owned(),
                secret_access_key: "not/a+real/secret".to_owned(),
                session_token: session_token.map(str::to_owned),
                expires_in: None,
            };
            assert_eq!(token(&credential, "eu-west-1", now, "aws-msk-iam-sasl-signer-python/1.0.2").expose(), expected);
        }
    }

    #[test]
    fn the_region_comes_from_the_brokers_name() {
        assert_eq!(region_of("b-1.demo.x.c2.kafka.eu-west-1.amazonaws.com").unwrap(), "eu-west-1");
        assert_eq!(region_of("boot-x.c1.kafka-serverless.cn-north-1.amazonaws.com.cn").unwrap(), "cn-north-1");
        assert_eq!(region_in_custom_name("b-1.msk.eu-west-1.corp.example").unwrap(), "eu-west-1");
        assert_eq!(region_in_custom_name("msk-us-gov-east-1.corp.example").unwrap(), "us-gov-east-1");
        assert_eq!(region_in_custom_name("menu-west-1.my-kafka-1.example"), None);
        assert_eq!(region_of("kafka.example.com"), None);
    }
}
