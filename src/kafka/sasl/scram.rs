//! SCRAM's messages (RFC 5802), as Kafka has them: the password is hashed as raw UTF-8, with no SASLprep.

use std::cell::RefCell;
use std::num::NonZeroU32;

use base64::Engine;
use base64::prelude::BASE64_STANDARD as BASE64;
use ring::rand::{SystemRandom, generate};
use ring::{digest, hmac, pbkdf2};

use crate::auth::Secret;

/// Fewer would make the proof cheap to crack. Kafka allows up to 16,384, and far more would hold up the deadline.
const ITERATIONS: std::ops::RangeInclusive<u32> = 4096..=100_000;

#[derive(Clone, Copy, PartialEq)]
pub enum Hash {
    Sha256,
    Sha512,
}

pub struct Scram {
    hash: Hash,
    user: String,
    pub(super) password: Secret,
    /// Every broker gives the same salt, and salting is the slow part of a login.
    salted: RefCell<Option<(Salting, hmac::Key)>>,
}

#[derive(PartialEq)]
struct Salting {
    salt: Vec<u8>,
    iterations: NonZeroU32,
}

pub struct Opening {
    nonce: String,
    bare: String,
}

/// What the server must sign to show that it knows the password.
pub struct Expectation {
    key: hmac::Key,
    transcript: String,
}

pub fn nonce() -> String {
    let bytes: [u8; 24] = generate(&SystemRandom::new()).expect("the system has a source of randomness").expose();
    BASE64.encode(bytes)
}

impl Scram {
    pub fn new(hash: Hash, user: String, password: Secret) -> Self {
        Self { hash, user, password, salted: RefCell::default() }
    }

    pub fn mechanism(&self) -> &'static str {
        match self.hash {
            Hash::Sha256 => "SCRAM-SHA-256",
            Hash::Sha512 => "SCRAM-SHA-512",
        }
    }

    pub fn open(&self, nonce: &str) -> Opening {
        let user = self.user.replace('=', "=3D").replace(',', "=2C");
        Opening { nonce: nonce.to_owned(), bare: format!("n={user},r={nonce}") }
    }

    pub fn answer(&self, opening: &Opening, challenge: &[u8]) -> Result<(String, Expectation), &'static str> {
        const MALFORMED: &str = "its challenge is not SCRAM";
        let challenge = str::from_utf8(challenge).or(Err(MALFORMED))?;
        let mut fields = challenge.split(',');
        let mut field = |name| fields.next().and_then(|field| field.strip_prefix(name)).ok_or(MALFORMED);
        let (nonce, salt, iterations) = (field("r=")?, field("s=")?, field("i=")?);
        if nonce.strip_prefix(&opening.nonce).is_none_or(str::is_empty) {
            return Err("its nonce does not extend the client's");
        }
        let iterations = iterations.parse().ok().filter(|count| ITERATIONS.contains(count)).and_then(NonZeroU32::new);
        let iterations = iterations.ok_or("its iteration count is not from 4096 to 100000")?;
        let salted = self.salted(Salting { salt: BASE64.decode(salt).or(Err(MALFORMED))?, iterations });

        let algorithm = salted.algorithm();
        let unproven = format!("c=biws,r={nonce}");
        let transcript = format!("{},{challenge},{unproven}", opening.bare);
        let client_key = hmac::sign(&salted, b"Client Key");
        let stored_key = digest::digest(algorithm.digest_algorithm(), client_key.as_ref());
        let signature = hmac::sign(&hmac::Key::new(algorithm, stored_key.as_ref()), transcript.as_bytes());
        let proof: Vec<_> = client_key.as_ref().iter().zip(signature.as_ref()).map(|(a, b)| a ^ b).collect();
        let key = hmac::Key::new(algorithm, hmac::sign(&salted, b"Server Key").as_ref());
        Ok((format!("{unproven},p={}", BASE64.encode(proof)), Expectation { key, transcript }))
    }

    fn salted(&self, salting: Salting) -> hmac::Key {
        if let Some((_, key)) = self.salted.borrow().as_ref().filter(|(last, _)| *last == salting) {
            return key.clone();
        }
        let (derivation, algorithm) = match self.hash {
            Hash::Sha256 => (pbkdf2::PBKDF2_HMAC_SHA256, hmac::HMAC_SHA256),
            Hash::Sha512 => (pbkdf2::PBKDF2_HMAC_SHA512, hmac::HMAC_SHA512),
        };
        let mut bytes = vec![0; algorithm.digest_algorithm().output_len()];
        pbkdf2::derive(derivation, salting.iterations, &salting.salt, self.password.expose().as_bytes(), &mut bytes);
        let key = hmac::Key::new(algorithm, &bytes);
        self.salted.replace(Some((salting, key.clone())));
        key
    }
}

impl Opening {
    pub fn message(&self) -> String {
        format!("n,,{}", self.bare)
    }
}

impl Expectation {
    pub fn check(&self, closing: &[u8]) -> Result<(), &'static str> {
        let encoded = closing.strip_prefix(b"v=").and_then(|rest| rest.split(|byte| *byte == b',').next());
        let signature = encoded.and_then(|encoded| BASE64.decode(encoded).ok()).ok_or("it sent no signature")?;
        hmac::verify(&self.key, self.transcript.as_bytes(), &signature).or(Err("its signature is wrong"))
    }
}

#[test]
fn a_challenge_that_weakens_or_stalls_the_login_is_refused() {
    let scram = Scram::new(Hash::Sha256, "a=b,c".to_owned(), Secret::new("x"));
    let opening = scram.open("ours");
    assert_eq!(opening.message(), "n,,n=a=3Db=2Cc,r=ours");
    assert!(scram.answer(&opening, b"r=ours+,s=AAAA,i=4096").is_ok());
    for challenge in [
        "r=ours,s=AAAA,i=4096",
        "r=other,s=AAAA,i=4096",
        "r=ours+,s=AAAA,i=1",
        "r=ours+,s=AAAA,i=4000000000",
        "m=x",
        "",
    ] {
        assert!(scram.answer(&opening, challenge.as_bytes()).is_err(), "{challenge}");
    }
}

#[test]
fn the_exchange_of_rfc_7677_is_reproduced() {
    const NONCE: &str = "rOprNGfwEbeRWgbNEkqO%hvYDpWUa2RaTCAfuxFIlj)hNlF$k0";
    let scram = Scram::new(Hash::Sha256, "user".to_owned(), Secret::new("pencil"));
    let opening = scram.open("rOprNGfwEbeRWgbNEkqO");
    assert_eq!(opening.message(), "n,,n=user,r=rOprNGfwEbeRWgbNEkqO");
    let challenge = format!("r={NONCE},s=W22ZaJ0SNY7soEsUEjb6gQ==,i=4096");
    let (proof, expectation) = scram.answer(&opening, challenge.as_bytes()).unwrap();
    assert_eq!(proof, format!("c=biws,r={NONCE},p=dHzbZapWIk4jUhN+Ute9ytag9zjfMHgsqmmiz7AndVQ="));
    assert!(expectation.check(b"v=6rriTRBi23WpRR/wtup+mMhUZUn/dB5nLTJRsjl95G4=").is_ok());
    assert!(expectation.check(b"v=7rriTRBi23WpRR/wtup+mMhUZUn/dB5nLTJRsjl95G4=").is_err());
}
