//! The site under load: what is remembered, and how callers are kept from starving one another.

mod isolation;
mod pictures;
mod postgres_plans;
mod replies;
mod sockets;
mod writes;
