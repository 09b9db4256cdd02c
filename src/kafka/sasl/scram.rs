//! SCRAM's messages (RFC 5802), as Kafka has them: the password is hashed as raw UTF-8, with no SASLprep.

use std::num::NonZeroU32;
use std::sync::{Mutex, PoisonError};

use base64::Engine;
use base64::prelude::BASE64_STANDARD as BASE64;
use ring::rand::{SystemRandom, generate};
use ring::{digest, hmac, pbkdf2};

use crate::auth::Secret;
use crate::kafka::ScramHash;

/// The accepted iteration counts.
///
/// Fewer would make the proof cheap to crack. Kafka allows up to 16,384, and far more would hold up the deadline.
const ITERATIONS: std::ops::RangeInclusive<u32> = 4096..=100_000;

/// Why a server's message does not prove that it knows the password.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error("{}", self.reason())]
pub enum ScramError {
    MalformedChallenge,
    WrongNonce,
    Iterations,
    NoSignature,
    WrongSignature,
}

impl ScramError {
    pub fn reason(self) -> &'static str {
        match self {
            Self::MalformedChallenge => "its challenge is not SCRAM",
            Self::WrongNonce => "its nonce does not extend the client's",
            Self::Iterations => "its iteration count is not from 4096 to 100000",
            Self::NoSignature => "it sent no signature",
            Self::WrongSignature => "its signature is wrong",
        }
    }
}

/// The client's side of SCRAM, for one user.
pub struct Scram {
    hash: ScramHash,
    user: String,
    password: Secret,
    /// The latest salted password. Every broker gives the same salt, and salting is the slow part of a login.
    salted: Mutex<Option<(Salting, hmac::Key)>>,
}

#[derive(PartialEq)]
struct Salting {
    salt: Vec<u8>,
    iterations: NonZeroU32,
}

/// The client's first message.
pub struct ClientFirst {
    nonce: String,
    bare: String,
}

/// What the server must sign to show that it knows the password.
pub struct ServerProof {
    key: hmac::Key,
    transcript: String,
}

pub fn nonce() -> String {
    let bytes: [u8; 24] = generate(&SystemRandom::new()).expect("the system has a source of randomness").expose();
    BASE64.encode(bytes)
}

impl Scram {
    pub fn new(hash: ScramHash, user: String, password: Secret) -> Self {
        Self { hash, user, password, salted: Mutex::default() }
    }

    pub fn open(&self, nonce: &str) -> ClientFirst {
        let user = self.user.replace('=', "=3D").replace(',', "=2C");
        ClientFirst { nonce: nonce.to_owned(), bare: format!("n={user},r={nonce}") }
    }

    /// The client's final message for the server's `challenge`, and the proof to expect in return.
    pub fn answer(&self, first: &ClientFirst, challenge: &[u8]) -> Result<(String, ServerProof), ScramError> {
        let challenge = str::from_utf8(challenge).map_err(|_| ScramError::MalformedChallenge)?;
        let mut fields = challenge.split(',');
        let nonce = next_field(&mut fields, "r=")?;
        let salt = next_field(&mut fields, "s=")?;
        let iterations = next_field(&mut fields, "i=")?;
        if nonce.strip_prefix(&first.nonce).is_none_or(str::is_empty) {
            return Err(ScramError::WrongNonce);
        }
        let iterations: NonZeroU32 = iterations.parse().map_err(|_| ScramError::Iterations)?;
        if !ITERATIONS.contains(&iterations.get()) {
            return Err(ScramError::Iterations);
        }
        let salt = BASE64.decode(salt).map_err(|_| ScramError::MalformedChallenge)?;
        let salted = self.salted(Salting { salt, iterations });

        let algorithm = salted.algorithm();
        let without_proof = format!("c=biws,r={nonce}");
        let transcript = format!("{},{challenge},{without_proof}", first.bare);
        let client_key = hmac::sign(&salted, b"Client Key");
        let stored_key = digest::digest(algorithm.digest_algorithm(), client_key.as_ref());
        let signature = hmac::sign(&hmac::Key::new(algorithm, stored_key.as_ref()), transcript.as_bytes());
        let proof: Vec<_> = client_key.as_ref().iter().zip(signature.as_ref()).map(|(a, b)| a ^ b).collect();
        let key = hmac::Key::new(algorithm, hmac::sign(&salted, b"Server Key").as_ref());
        Ok((format!("{without_proof},p={}", BASE64.encode(proof)), ServerProof { key, transcript }))
    }

    fn salted(&self, salting: Salting) -> hmac::Key {
        let mut cached = self.salted.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((last, key)) = &*cached
            && *last == salting
        {
            return key.clone();
        }
        let (derivation, algorithm) = match self.hash {
            ScramHash::Sha256 => (pbkdf2::PBKDF2_HMAC_SHA256, hmac::HMAC_SHA256),
            ScramHash::Sha512 => (pbkdf2::PBKDF2_HMAC_SHA512, hmac::HMAC_SHA512),
        };
        let mut bytes = vec![0; algorithm.digest_algorithm().output_len()];
        pbkdf2::derive(derivation, salting.iterations, &salting.salt, self.password.expose().as_bytes(), &mut bytes);
        let key = hmac::Key::new(algorithm, &bytes);
        *cached = Some((salting, key.clone()));
        key
    }
}

impl ClientFirst {
    pub fn message(&self) -> String {
        format!("n,,{}", self.bare)
    }
}

impl ServerProof {
    /// Checks the signature in the server's final message.
    pub fn check(&self, server_final: &[u8]) -> Result<(), ScramError> {
        let first_field = server_final.split(|byte| *byte == b',').next().unwrap_or_default();
        let encoded = first_field.strip_prefix(b"v=").ok_or(ScramError::NoSignature)?;
        let signature = BASE64.decode(encoded).map_err(|_| ScramError::NoSignature)?;
        hmac::verify(&self.key, self.transcript.as_bytes(), &signature).map_err(|_| ScramError::WrongSignature)
    }
}

/// The value of a challenge's next field, which must begin with `prefix`.
fn next_field<'a>(fields: &mut impl Iterator<Item = &'a str>, prefix: &str) -> Result<&'a str, ScramError> {
    fields.next().and_then(|field| field.strip_prefix(prefix)).ok_or(ScramError::MalformedChallenge)
}

#[test]
fn a_challenge_that_weakens_or_stalls_the_login_is_rejected() {
    let scram = Scram::new(ScramHash::Sha256, "a=b,c".to_owned(), Secret::new("x"));
    let first = scram.open("ours");
    assert_eq!(first.message(), "n,,n=a=3Db=2Cc,r=ours");
    assert!(scram.answer(&first, b"r=ours+,s=AAAA,i=4096").is_ok());
    for challenge in [
        "r=ours,s=AAAA,i=4096",
        "r=other,s=AAAA,i=4096",
        "r=ours+,s=AAAA,i=1",
        "r=ours+,s=AAAA,i=4000000000",
        "m=x",
        "",
    ] {
        assert!(scram.answer(&first, challenge.as_bytes()).is_err(), "{challenge}");
    }
}

#[test]
fn the_exchange_of_rfc_7677_is_reproduced() {
    const NONCE: &str = "rOprNGfwEbeRWgbNEkqO%hvYDpWUa2RaTCAfuxFIlj)hNlF$k0";
    let scram = Scram::new(ScramHash::Sha256, "user".to_owned(), Secret::new("pencil"));
    let first = scram.open("rOprNGfwEbeRWgbNEkqO");
    assert_eq!(first.message(), "n,,n=user,r=rOprNGfwEbeRWgbNEkqO");
    let challenge = format!("r={NONCE},s=W22ZaJ0SNY7soEsUEjb6gQ==,i=4096");
    let (proof, server_proof) = scram.answer(&first, challenge.as_bytes()).unwrap();
    assert_eq!(proof, format!("c=biws,r={NONCE},p=dHzbZapWIk4jUhN+Ute9ytag9zjfMHgsqmmiz7AndVQ="));
    assert!(server_proof.check(b"v=6rriTRBi23WpRR/wtup+mMhUZUn/dB5nLTJRsjl95G4=").is_ok());
    assert!(server_proof.check(b"v=7rriTRBi23WpRR/wtup+mMhUZUn/dB5nLTJRsjl95G4=").is_err());
}
