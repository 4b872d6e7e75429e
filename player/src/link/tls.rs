//! Checks a server's certificate by the player's own time, which may be known to be behind.

use std::{sync::Arc, time::Duration};

use rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, Error, SignatureScheme,
    client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier},
    crypto::CryptoProvider,
    pki_types::{CertificateDer, ServerName, UnixTime},
};
use rustls_platform_verifier::Verifier;

use crate::clock::Clock;

/// The machine's own checks, made at another time.
#[derive(Debug)]
struct ByOwnTime {
    checks: Verifier,
    clock: Clock,
}

/// The settings for HTTPS, with the machine's authorities.
pub fn config(provider: CryptoProvider, clock: Clock) -> Result<ClientConfig, Error> {
    let builder = ClientConfig::builder_with_provider(provider.into()).with_safe_default_protocol_versions()?;
    let verifier = ByOwnTime { checks: Verifier::new(builder.crypto_provider().clone())?, clock };
    Ok(builder.dangerous().with_custom_certificate_verifier(Arc::new(verifier)).with_no_client_auth())
}

impl ServerCertVerifier for ByOwnTime {
    /// A player that knows only that it is later than its clock says may take it to be as late as a certificate's
    /// start. Every check is then made again, so the whole chain must hold at that one time.
    fn verify_server_cert(
        &self,
        own: &CertificateDer<'_>,
        chain: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp: &[u8],
        machine_time: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let now = self.clock.now();
        let mut time = UnixTime::since_unix_epoch(Duration::from_millis(now.wall_ms.try_into().unwrap_or(0)));
        loop {
            match self.checks.verify_server_cert(own, chain, name, ocsp, time) {
                Err(Error::InvalidCertificate(CertificateError::NotValidYetContext { not_before, .. }))
                    if not_before > time && (now.is_wrong || not_before <= machine_time) =>
                {
                    time = not_before;
                }
                verdict => return verdict,
            }
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.checks.verify_tls12_signature(message, certificate, signature)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.checks.verify_tls13_signature(message, certificate, signature)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.checks.supported_verify_schemes()
    }
}
