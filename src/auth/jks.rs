//! Java's JKS format. The jks crate allocates the lengths that a file claims, and misreads passwords that are not ASCII.

use bytes::Buf;
use ring::digest::{SHA1_FOR_LEGACY_USE_ONLY, digest};
use rustls::pki_types::PrivateKeyDer;
use x509_parser::der_parser::parse_der;

use super::Secret;
use super::store::{Store, WRONG_PASSWORD, Wanted};

const DAMAGED: &str = "is a JKS store that is damaged or cut short";
const HASH_SIZE: usize = 20;

/// Like Java, it reads the certificates without the store's password, which only guards their integrity.
pub fn open(
    bytes: &[u8],
    password: Option<&Secret>,
    key_password: Option<&Secret>,
    wanted: Wanted,
) -> Result<Store, &'static str> {
    let (content, seal) = bytes.split_last_chunk::<HASH_SIZE>().ok_or(DAMAGED)?;
    let (mut store, mut sealed_keys) = (Store::default(), Vec::new());
    entries(content, &mut store, &mut sealed_keys).ok_or(DAMAGED)?;
    if password.is_some_and(|password| sha1(&[&utf16(password), b"Mighty Aphrodite", content]) != seal) {
        return Err(WRONG_PASSWORD);
    }
    for sealed in sealed_keys.into_iter().filter(|_| wanted == Wanted::KeysToo) {
        let key = key_password.and_then(|password| unseal(sealed, &utf16(password)));
        store.keys.push(PrivateKeyDer::Pkcs8(key.ok_or("holds a key whose password is wrong or not set")?.into()));
    }
    Ok(store)
}

fn entries<'a>(mut rest: &'a [u8], store: &mut Store, sealed_keys: &mut Vec<&'a [u8]>) -> Option<()> {
    const KEY: u32 = 1;
    const TRUSTED_CERTIFICATE: u32 = 2;
    let (_magic, version) = (rest.try_get_u32().ok()?, rest.try_get_u32().ok()?);
    for _ in 0..rest.try_get_u32().ok()? {
        let (kind, _alias, _date) = (rest.try_get_u32().ok()?, sized(&mut rest, 2)?, rest.try_get_u64().ok()?);
        let certificates = match kind {
            KEY => {
                sealed_keys.push(sized(&mut rest, 4)?);
                rest.try_get_u32().ok()?
            }
            TRUSTED_CERTIFICATE => 1,
            _ => return None,
        };
        for _ in 0..certificates {
            if version == 2 {
                let _certificate_type = sized(&mut rest, 2)?;
            }
            store.certificates.push(sized(&mut rest, 4)?.to_vec().into());
        }
    }
    Some(())
}

fn sized<'a>(rest: &mut &'a [u8], width: usize) -> Option<&'a [u8]> {
    let size = usize::try_from(rest.try_get_uint(width).ok()?).ok()?;
    rest.split_off(..size)
}

/// A salt, the key XORed with a chain of hashes, and a hash of the key.
fn unseal(sealed: &[u8], password: &[u8]) -> Option<Vec<u8>> {
    let (_, info) = parse_der(sealed).ok()?;
    let (salt, rest) = info.as_sequence().ok()?.get(1)?.as_slice().ok()?.split_first_chunk::<HASH_SIZE>()?;
    let (hidden, check) = rest.split_last_chunk::<HASH_SIZE>()?;
    let hashes = std::iter::successors(Some(salt.to_vec()), |last| Some(sha1(&[password, last])));
    let key: Vec<_> = hidden.iter().zip(hashes.skip(1).flatten()).map(|(byte, mask)| byte ^ mask).collect();
    (sha1(&[password, &key]) == check).then_some(key)
}

fn utf16(password: &Secret) -> Vec<u8> {
    password.expose().encode_utf16().flat_map(u16::to_be_bytes).collect()
}

fn sha1(parts: &[&[u8]]) -> Vec<u8> {
    digest(&SHA1_FOR_LEGACY_USE_ONLY, &parts.concat()).as_ref().to_vec()
}
