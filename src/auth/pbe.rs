//! PKCS#8 keys in PBE-SHA1-3DES, the usual encryption of a PEM key for Kafka's Java client.

use cbc::cipher::block_padding::Pkcs7;
use cbc::cipher::{BlockModeDecrypt, KeyIvInit};
use des::TdesEde3;
use pkcs8::PrivateKeyInfoRef;
use pkcs8::der::Decode;
use pkcs12::PKCS_12_PBE_WITH_SHAAND3_KEY_TRIPLE_DES_CBC;
use pkcs12::kdf::{Pkcs12KeyType, derive_key_utf8};
use pkcs12::pbe_params::{EncryptedPrivateKeyInfo, Pkcs12PbeParams};
use sha1::Sha1;

use super::Secret;

/// Java's own limit for a key store.
const MAX_ITERATIONS: i32 = 5_000_000;
const KEY_SIZE: usize = 24;
const IV_SIZE: usize = 8;

/// A key that is encrypted with PBE-SHA1-3DES.
pub struct TripleDesKey {
    parameters: Pkcs12PbeParams,
    encrypted: Vec<u8>,
}

impl TripleDesKey {
    /// `None` if `der` is anything else.
    pub fn parse(der: &[u8]) -> Option<Self> {
        let info = EncryptedPrivateKeyInfo::from_der(der).ok()?;
        if info.encryption_algorithm.oid != PKCS_12_PBE_WITH_SHAAND3_KEY_TRIPLE_DES_CBC {
            return None;
        }
        let parameters: Pkcs12PbeParams = info.encryption_algorithm.parameters?.decode_as().ok()?;
        if !(1..=MAX_ITERATIONS).contains(&parameters.iterations) || parameters.salt.as_bytes().is_empty() {
            return None;
        }
        Some(Self { parameters, encrypted: info.encrypted_data.as_bytes().to_vec() })
    }

    /// The plain PKCS#8 key. `None` if the password is wrong.
    pub fn decrypt(&self, password: &Secret) -> Option<Vec<u8>> {
        let Pkcs12PbeParams { salt, iterations } = &self.parameters;
        let derive = |kind, size| derive_key_utf8::<Sha1>(password.expose(), salt.as_bytes(), kind, *iterations, size);
        let key = derive(Pkcs12KeyType::EncryptionKey, KEY_SIZE).ok()?;
        let iv = derive(Pkcs12KeyType::Iv, IV_SIZE).ok()?;
        let cipher = cbc::Decryptor::<TdesEde3>::new_from_slices(&key, &iv).ok()?;
        let plain = cipher.decrypt_padded_vec::<Pkcs7>(&self.encrypted).ok()?;
        // About one wrong password in 256 leaves valid padding.
        PrivateKeyInfoRef::from_der(&plain).ok()?;
        Some(plain)
    }
}
