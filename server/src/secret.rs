//! Secrets and the codes that people type. The database holds only their hashes.

use placard_program::BlobHash;

/// Letters and digits that cannot be mistaken for one another on a screen across a room.
const ALPHABET: &[u8] = b"23456789ABCDEFGHJKMNPQRSTUVWXYZ";

/// A bearer token of 256 random bits.
pub fn token(prefix: &str) -> String {
    format!("{prefix}_{}", hex::encode(rand::random::<[u8; 32]>()))
}

/// A random code for typing, worth nearly five bits a character.
pub fn code(length: usize) -> String {
    (0..length).map(|_| char::from(ALPHABET[rand::random_range(..ALPHABET.len())])).collect()
}

/// A code for a link that nobody has to type, too long to guess.
pub fn link_code() -> String {
    code(32)
}

/// A code as it was issued, whatever letter case, spaces and dashes it was typed with.
pub fn as_issued(typed: &str) -> String {
    typed.chars().filter(char::is_ascii_alphanumeric).map(|character| character.to_ascii_uppercase()).collect()
}

/// What is stored of a secret. Secrets are random, so a quick hash is enough.
pub fn hash(secret: &str) -> String {
    BlobHash::of(secret.as_bytes()).to_string()
}
