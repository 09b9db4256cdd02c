//! Java's JKS format. The jks crate allocates the lengths that a file claims, and misreads passwords that are not ASCII.

use bytes::Buf;
use ring::digest::{SHA1_FOR_LEGACY_USE_ONLY, digest};
use rustls::pki_types::PrivateKeyDer;
use x509_parser::der_parser::parse_der;

use super::Secret;
use super::store::{Contents, Store, StoreError};
use crate::transport::tls::Certificate;

const HASH_SIZE: usize = 20;

/// What a JKS file holds, before any key is decrypted.
#[derive(Default)]
struct Entries<'a> {
    certificates: Vec<Certificate>,
    encrypted_keys: Vec<&'a [u8]>,
}

/// Opens a JKS store. As in Java, certificates can be read without its password, which only guards their integrity.
pub fn open(
    bytes: &[u8],
    password: Option<&Secret>,
    key_password: Option<&Secret>,
    contents: Contents,
) -> Result<Store, StoreError> {
    let (body, checksum) = bytes.split_last_chunk::<HASH_SIZE>().ok_or(StoreError::DamagedJks)?;
    let entries = read_entries(body).ok_or(StoreError::DamagedJks)?;
    if let Some(password) = password
        && sha1(&[&utf16(password), b"Mighty Aphrodite", body]) != checksum
    {
        return Err(StoreError::WrongPassword);
    }
    let mut keys = Vec::new();
    if contents == Contents::CertificatesAndKeys {
        for encrypted in entries.encrypted_keys {
            let password = key_password.ok_or(StoreError::WrongKeyPassword)?;
            let key = decrypt_key(encrypted, &utf16(password)).ok_or(StoreError::WrongKeyPassword)?;
            keys.push(PrivateKeyDer::Pkcs8(key.into()));
        }
    }
    Ok(Store { certificates: entries.certificates, keys, is_java_store: true })
}

/// Reads every entry. `None` if the store is damaged.
fn read_entries(mut rest: &[u8]) -> Option<Entries<'_>> {
    const KEY: u32 = 1;
    const TRUSTED_CERTIFICATE: u32 = 2;
    let _magic = rest.try_get_u32().ok()?;
    let version = rest.try_get_u32().ok()?;
    let entry_count = rest.try_get_u32().ok()?;
    let mut entries = Entries::default();
    for _ in 0..entry_count {
        let kind = rest.try_get_u32().ok()?;
        let _alias = length_prefixed(&mut rest, 2)?;
        let _date = rest.try_get_u64().ok()?;
        let certificate_count = match kind {
            KEY => {
                entries.encrypted_keys.push(length_prefixed(&mut rest, 4)?);
                rest.try_get_u32().ok()?
            }
            TRUSTED_CERTIFICATE => 1,
            _ => return None,
        };
        for _ in 0..certificate_count {
            if version == 2 {
                let _certificate_type = length_prefixed(&mut rest, 2)?;
            }
            entries.certificates.push(length_prefixed(&mut rest, 4)?.to_vec().into());
        }
    }
    Some(entries)
}

/// Reads a length of `width` bytes, and then that many bytes.
fn length_prefixed<'a>(rest: &mut &'a [u8], width: usize) -> Option<&'a [u8]> {
    let length = usize::try_from(rest.try_get_uint(width).ok()?).ok()?;
    rest.split_off(..length)
}

/// Decrypts a key, which is stored as a salt, the key XORed with a chain of hashes, and a hash of the key.
fn decrypt_key(encrypted: &[u8], password: &[u8]) -> Option<Vec<u8>> {
    let (_, info) = parse_der(encrypted).ok()?;
    let data = info.as_sequence().ok()?.get(1)?.as_slice().ok()?;
    let (salt, rest) = data.split_first_chunk::<HASH_SIZE>()?;
    let (masked, checksum) = rest.split_last_chunk::<HASH_SIZE>()?;
    let mut key = Vec::new();
    let mut mask = salt.to_vec();
    for block in masked.chunks(HASH_SIZE) {
        mask = sha1(&[password, &mask]);
        key.extend(block.iter().zip(&mask).map(|(byte, mask)| byte ^ mask));
    }
    (sha1(&[password, &key]) == checksum).then_some(key)
}

fn utf16(password: &Secret) -> Vec<u8> {
    password.expose().encode_utf16().flat_map(u16::to_be_bytes).collect()
}

fn sha1(parts: &[&[u8]]) -> Vec<u8> {
    digest(&SHA1_FOR_LEGACY_USE_ONLY, &parts.concat()).as_ref().to_vec()
}
