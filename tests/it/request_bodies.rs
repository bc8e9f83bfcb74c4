//! No sender can make the server hold more than its stated share of request bodies.
