//! Tests of loops and motion.

mod loops;
mod vectors;
