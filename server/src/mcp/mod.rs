//! The MCP door: Streamable HTTP on rmcp, which is used stateless and with JSON answers.

mod card;
mod completions;
mod events;
mod exchange;
mod gateway;
mod handler;
mod origins;
mod prompts;
mod resources;
mod results;
mod sessions;
mod tools;
mod transport;

pub use transport::routes;
