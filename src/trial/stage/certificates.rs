//! The keys of one trial. They are made for it, and are of no use after it.

use anyhow::Result;
use rcgen::{
    BasicConstraints, CertificateParams, CertifiedIssuer, DnType, ExtendedKeyUsagePurpose, IsCa,
    KeyUsagePurpose,
};

pub struct Authority(CertifiedIssuer<'static, rcgen::KeyPair>);

/// Both are in PEM.
pub struct KeyPair {
    pub certificate: String,
    pub key: String,
}

impl Authority {
    pub fn new() -> Result<Self> {
        let mut params = CertificateParams::default();
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        params.key_usages = vec![KeyUsagePurpose::KeyCertSign];
        params
            .distinguished_name
            .push(DnType::CommonName, "olmscan trial");
        let key = rcgen::KeyPair::generate()?;
        Ok(Self(CertifiedIssuer::self_signed(params, key)?))
    }

    pub fn pem(&self) -> String {
        self.0.pem()
    }

    /// For loopback, and for every Service of a namespace.
    pub fn issue(&self, namespace: &str) -> Result<KeyPair> {
        let mut params = CertificateParams::new([
            "127.0.0.1".to_owned(),
            "localhost".to_owned(),
            format!("*.{namespace}.svc"),
            format!("*.{namespace}.svc.cluster.local"),
        ])?;
        params.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth];
        // Python refuses a certificate without it.
        params.use_authority_key_identifier_extension = true;
        let key = rcgen::KeyPair::generate()?;
        Ok(KeyPair {
            certificate: params.signed_by(&key, &self.0)?.pem(),
            key: key.serialize_pem(),
        })
    }

    /// A token that only the holder of the key can know.
    pub fn secret(&self) -> String {
        blake3::hash(self.0.key().serialized_der()).to_string()
    }
}
