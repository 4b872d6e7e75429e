//! Tests of loops and motion.

mod loops;
mod naive;
mod stacks;
mod vectors;
