//! The site under load: what is remembered, and how callers are kept from starving one another.

mod isolation;
mod pictures;
mod replies;
mod sockets;
mod writes;
