//! PEM, as it arrives in variables and properties: its line ends may be gone, or spelled `\n`.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use pkcs8::EncryptedPrivateKeyInfoRef;
use rustls::pki_types::PrivateKeyDer;
use x509_parser::prelude::{FromDer, X509Certificate};

use super::Secret;
use super::store::{Store, WRONG_PASSWORD, Wanted};

const CONVERT: &str = "convert it with openssl pkcs8 -topk8 -v2 aes-256-cbc -in OLD.key -out NEW.key";

pub fn open(text: &str, password: Option<&Secret>, wanted: Wanted) -> Result<Store, String> {
    if !text.contains("-----BEGIN ") {
        return Err(match text.trim_start().starts_with("LS0tLS1CRUdJTi") {
            true => "is PEM that is still in base64, as a Kubernetes Secret shows it; decode it first",
            false => "is not PEM, PKCS#12 or JKS",
        }
        .to_owned());
    }
    let mut store = Store::default();
    for block in text.split("-----BEGIN ").skip(1) {
        let parts = block.split_once("-----").and_then(|(label, rest)| Some((label, rest.split_once("-----END ")?.0)));
        let (label, body) = parts.ok_or("has a PEM block that is cut short")?;
        let key = match label {
            "CERTIFICATE" | "X509 CERTIFICATE" | "TRUSTED CERTIFICATE" => {
                let der = content(body)?;
                // OpenSSL puts its trust settings behind a certificate.
                let (extra, _) = X509Certificate::from_der(&der).or(Err("has a certificate that is damaged"))?;
                store.certificates.push(der[..der.len() - extra.len()].to_vec().into());
                continue;
            }
            _ if wanted == Wanted::Certificates || !label.ends_with("PRIVATE KEY") => continue,
            _ if body.contains("Proc-Type:") => {
                return Err(format!("is a key in OpenSSL's legacy encryption; {CONVERT}"));
            }
            "PRIVATE KEY" => PrivateKeyDer::Pkcs8(content(body)?.into()),
            "RSA PRIVATE KEY" => PrivateKeyDer::Pkcs1(content(body)?.into()),
            "EC PRIVATE KEY" => PrivateKeyDer::Sec1(content(body)?.into()),
            "ENCRYPTED PRIVATE KEY" => decrypt(&content(body)?, password)?,
            _ => return Err("holds a DSA, OpenSSH or other key that TLS cannot use here".to_owned()),
        };
        store.keys.push(key);
    }
    Ok(store)
}

fn content(body: &str) -> Result<Vec<u8>, &'static str> {
    let mut digits = body.replace("\\n", "").replace("\\r", "");
    digits.retain(|c| !c.is_whitespace() && c != '\\');
    BASE64_STANDARD.decode(digits).or(Err("has a PEM block that is not base64"))
}

fn decrypt(der: &[u8], password: Option<&Secret>) -> Result<PrivateKeyDer<'static>, String> {
    let unsupported = || format!("is an encrypted PKCS#8 key that is not in PBES2; {CONVERT}");
    let info = EncryptedPrivateKeyInfoRef::try_from(der).map_err(|_| unsupported())?;
    info.encryption_algorithm.pbes2().ok_or_else(unsupported)?;
    let plain = password.and_then(|password| info.decrypt(password.expose()).ok()).ok_or(WRONG_PASSWORD)?;
    Ok(PrivateKeyDer::Pkcs8(plain.as_bytes().to_vec().into()))
}
