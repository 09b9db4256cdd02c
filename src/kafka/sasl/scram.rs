//! SCRAM's messages (RFC 5802), as Kafka has them: the password is hashed as raw UTF-8, with no SASLprep.

use std::num::NonZeroU32;
use std::sync::{Mutex, PoisonError};

use base64::Engine;
use base64::prelude::BASE64_STANDARD as BASE64;
use ring::rand::{SystemRandom, generate};
use ring::{digest, hmac, pbkdf2};

use crate::auth::Secret;
use crate::kafka::ScramHash;

/// Fewer would make the proof cheap to crack. Kafka allows up to 16,384, and far more would hold up the deadline.
const ITERATIONS: std::ops::RangeInclusive<u32> = 4096..=100_000;

pub struct Scram {
    hash: ScramHash,
    user: String,
    password: Secret,
    /// Every broker gives the same salt, and salting is the slow part of a login.
    salted: Mutex<Option<(Salting, hmac::Key)>>,
}

#[derive(PartialEq)]
struct Salting {
    salt: Vec<u8>,
    iterations: NonZeroU32,
}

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

    pub fn answer(&self, first: &ClientFirst, challenge: &[u8]) -> Result<(String, ServerProof), &'static str> {
        const MALFORMED: &str = "its challenge is not SCRAM";
        let challenge = str::from_utf8(challenge).or(Err(MALFORMED))?;
        let mut fields = challenge.split(',');
        let mut field = |name| fields.next().and_then(|field| field.strip_prefix(name)).ok_or(MALFORMED);
        let (nonce, salt, iterations) = (field("r=")?, field("s=")?, field("i=")?);
        if nonce.strip_prefix(&first.nonce).is_none_or(str::is_empty) {
            return Err("its nonce does not extend the client's");
        }
        let iterations = iterations.parse().ok().filter(|count| ITERATIONS.contains(count)).and_then(NonZeroU32::new);
        let iterations = iterations.ok_or("its iteration count is not from 4096 to 100000")?;
        let salted = self.salted(Salting { salt: BASE64.decode(salt).or(Err(MALFORMED))?, iterations });

        let algorithm = salted.algorithm();
        let unproven = format!("c=biws,r={nonce}");
        let transcript = format!("{},{challenge},{unproven}", first.bare);
        let client_key = hmac::sign(&salted, b"Client Key");
        let stored_key = digest::digest(algorithm.digest_algorithm(), client_key.as_ref());
        let signature = hmac::sign(&hmac::Key::new(algorithm, stored_key.as_ref()), transcript.as_bytes());
        let proof: Vec<_> = client_key.as_ref().iter().zip(signature.as_ref()).map(|(a, b)| a ^ b).collect();
        let key = hmac::Key::new(algorithm, hmac::sign(&salted, b"Server Key").as_ref());
        Ok((format!("{unproven},p={}", BASE64.encode(proof)), ServerProof { key, transcript }))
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
    pub fn check(&self, closing: &[u8]) -> Result<(), &'static str> {
        let encoded = closing.strip_prefix(b"v=").and_then(|rest| rest.split(|byte| *byte == b',').next());
        let signature = encoded.and_then(|encoded| BASE64.decode(encoded).ok()).ok_or("it sent no signature")?;
        hmac::verify(&self.key, self.transcript.as_bytes(), &signature).or(Err("its signature is wrong"))
    }
}

#[test]
fn a_challenge_that_weakens_or_stalls_the_login_is_refused() {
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
