//! The secret key, which stays outside the database, and the keys derived from it.

use std::path::Path;

use aws_lc_rs::aead::{AES_256_GCM, LessSafeKey, UnboundKey};
use aws_lc_rs::hkdf::{HKDF_SHA256, Salt};
use aws_lc_rs::signature::Ed25519KeyPair;
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine as _};
use secrecy::zeroize::Zeroizing;
use secrecy::{ExposeSecret as _, SecretString};

use crate::folder::private_file;
use crate::{Result, StoreError};

pub(crate) struct Keys {
    /// Encrypts secrets at rest.
    pub sealing: LessSafeKey,
    /// Signs checkpoints and evidence.
    pub signing: Ed25519KeyPair,
}

impl Keys {
    pub fn in_folder(folder: &Path) -> Result<Self> {
        let fresh = || Ok(BASE64_STANDARD.encode(random::<32>()?) + "\n");
        let path = private_file(folder, "secret.key", fresh)?;
        let keys = std::fs::read_to_string(&path)
            .and_then(|key| Self::derive(&key.into()).map_err(std::io::Error::other));
        keys.map_err(|cause| StoreError::Folder { path, cause })
    }

    pub fn derive(key: &SecretString) -> Result<Self> {
        let key = BASE64_STANDARD.decode(key.expose_secret().trim()).ok().map(Zeroizing::new);
        let key = key.filter(|key| key.len() == 32).ok_or(StoreError::Key)?;
        let root = Salt::new(HKDF_SHA256, b"countersign").extract(&key);
        let derived = |purpose: &[u8]| -> Result<_> {
            let mut bytes = Zeroizing::new([0; 32]);
            root.expand(&[purpose], HKDF_SHA256)?.fill(&mut *bytes)?;
            Ok(bytes)
        };
        Ok(Self {
            sealing: LessSafeKey::new(UnboundKey::new(&AES_256_GCM, &*derived(b"secrets")?)?),
            signing: Ed25519KeyPair::from_seed_unchecked(&*derived(b"audit")?)
                .map_err(|_| StoreError::Cryptography)?,
        })
    }
}

pub(crate) fn random<const N: usize>() -> Result<[u8; N]> {
    let mut bytes = [0; N];
    aws_lc_rs::rand::fill(&mut bytes)?;
    Ok(bytes)
}

/// 256 random bits that can stand in a URL or a cookie.
pub fn random_text() -> Result<String> {
    Ok(BASE64_URL_SAFE_NO_PAD.encode(random::<32>()?))
}
